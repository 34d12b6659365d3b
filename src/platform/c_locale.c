#include "platform/c_locale.h"

spx_locale spx_locale_enter(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

void spx_locale_leave(spx_locale previous) {
    if (previous) {
        freelocale(uselocale(previous));
    }
}
