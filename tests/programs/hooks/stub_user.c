/* Without -fpie, this address is that of a stub in the program. */
void first(void);

int main(void)
{
    void (*volatile call)(void) = first;
    call();
    return 0;
}
