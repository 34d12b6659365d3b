/* Prints the gust texture as C. */
#include <stdio.h>

#include "core/wind/texture.h"

int main(void) {
    static spx_gust_texture texels;
    spx_gust_texture_compute(texels);
    puts("#include \"core/wind/texture.h\"\n"
         "#ifdef SPX_COMPUTE_TABLES\n"
         "spx_gust_texture spx_gust_texels;\n"
         "#else\n"
         "const spx_gust_texture spx_gust_texels = {");
    for (int row = 0; row < SPX_GUST_SIDE; row++) {
        fputs("{", stdout);
        for (int column = 0; column < SPX_GUST_SIDE; column++) {
            const uint8_t *texel = texels[row][column];
            printf("{%d,%d,%d},", texel[0], texel[1], texel[2]);
        }
        fputs("},\n", stdout);
    }
    puts("};\n#endif");
    return fflush(stdout) != 0 || ferror(stdout);
}
