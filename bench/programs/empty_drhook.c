/* A Dr.Hook that does nothing, to be preloaded in front of fiat. */

void empty_hook(void) __asm__("__yomhook_MOD_dr_hook_default8");

void empty_hook(void)
{
}
