/* Built several times: the same code at the same addresses, with frames of different sizes. */

void plugin_call(void (*note)(const void *), void (*next)(void));

void plugin_call(void (*note)(const void *), void (*next)(void))
{
    char array[FRAME_BYTES];
    __asm__ volatile("" : : "r"(array) : "memory");
    note(__builtin_return_address(0));
    next();
    __asm__ volatile("" : : "r"(array) : "memory");
}
