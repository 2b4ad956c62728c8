"""Tables in text, Excel, Parquet and data frames: their readers, and the rules that they share."""
