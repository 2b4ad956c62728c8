/* A program of its own: count_triangles GRAPH.mtx OUTPUT writes `u v common` for every edge. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    FILE *input = argc == 3 ? fopen(argv[1], "r") : NULL, *output = input ? fopen(argv[2], "w") : NULL;
    long vertices, edges;
    if (!output || fscanf(input, "%*[^\n] %ld %*d %ld", &vertices, &edges) != 2) {
        fputs("usage: count_triangles GRAPH.mtx OUTPUT\n", stderr);
        return 1;
    }

    /* Matrix Market numbers the vertices from 1. Row v is neighbours[starts[v]] to neighbours[starts[v + 1]]. */
    int(*ends)[2] = malloc(edges * sizeof *ends), *neighbours = malloc(2 * edges * sizeof(int));
    long *starts = calloc(vertices + 2, sizeof(long));
    for (long edge = 0; edge < edges; edge++) {
        if (fscanf(input, "%d %d", &ends[edge][0], &ends[edge][1]) != 2) return 1;
        starts[ends[edge][0]]++, starts[ends[edge][1]]++;
    }
    for (long v = 1; v <= vertices + 1; v++) starts[v] += starts[v - 1];
    for (long edge = edges - 1; edge >= 0; edge--) { /* the edges come sorted, so the rows are sorted too */
        neighbours[--starts[ends[edge][0]]] = ends[edge][1];
        neighbours[--starts[ends[edge][1]]] = ends[edge][0];
    }

    /* The clock runs from the graph in memory to the counts in memory. */
    double start = omp_get_wtime();
    int *common = calloc(edges, sizeof(int));
#pragma omp parallel for schedule(dynamic, 1024)
    for (long edge = 0; edge < edges; edge++) {
        int u = ends[edge][0], v = ends[edge][1];
        for (long at_u = starts[u], at_v = starts[v]; at_u < starts[u + 1] && at_v < starts[v + 1];) {
            int of_u = neighbours[at_u], of_v = neighbours[at_v];
            common[edge] += of_u == of_v, at_u += of_u <= of_v, at_v += of_u >= of_v;
        }
    }
    printf("Time: %.9f s\n", omp_get_wtime() - start);

    for (long edge = 0; edge < edges; edge++) fprintf(output, "%d %d %d\n", ends[edge][0], ends[edge][1], common[edge]);
    return fclose(output) != 0;
}
