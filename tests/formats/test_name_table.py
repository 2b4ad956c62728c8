import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scancore.formats.parser.edge_builder import Ends
from scancore.formats.parser.name_table import Mentions, NameTable

names = st.builds(
    "{}{}".format, st.sampled_from(["", "user", "http://example/"]), st.text("abé", min_size=1, max_size=12)
)


@given(st.lists(st.lists(names, max_size=30), max_size=4))
def test_codes_and_order_agree_with_a_dictionary(batches):
    expected = {}
    with Ends("line") as ends:
        for batch in batches:
            codes = ends.declare(Mentions.of(batch), np.arange(len(batch)))
            assert codes.tolist() == [expected.setdefault(name, len(expected)) for name in batch]
        assert list(zip(ends.names.texts, ends.names.codes, strict=True)) == sorted(expected.items())


@given(st.lists(names, max_size=30))
def test_names_with_one_hash_stay_apart(batch):
    table, expected = NameTable(), {}
    mentions = Mentions.of(batch)._replace(hashes=np.zeros(len(batch), np.int64))
    first, _ = table.codes(mentions)
    assert first.tolist() == [expected.setdefault(name, len(expected)) for name in batch]
