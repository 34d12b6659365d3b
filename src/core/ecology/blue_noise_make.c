/* Prints the table of blue noise as C. */
#include <stdio.h>

#include "core/ecology/blue_noise.h"

int main(void) {
    static spx_blue_noise_table table;
    spx_blue_noise_compute(&table);
    puts("#include \"core/ecology/blue_noise.h\"\n"
         "#ifdef SPX_COMPUTE_TABLES\n"
         "spx_blue_noise_table spx_blue_noise;\n"
         "#else\n"
         "const spx_blue_noise_table spx_blue_noise = {{");
    for (int i = 0; i < SPX_BLUE_POINTS; i++) {
        printf("%d,\n", table.places[i]);
    }
    puts("}, {");
    for (int i = 0; i < SPX_BLUE_POINTS; i++) {
        printf("%d,\n", (int)table.orders[i]);
    }
    puts("}, {");
    for (int part = 0; part <= SPX_BLUE_PARTS; part++) {
        printf("%d,\n", table.starts[part]);
    }
    puts("}};\n#endif");
    return fflush(stdout) != 0 || ferror(stdout);
}
