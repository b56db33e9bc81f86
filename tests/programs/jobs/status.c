/* The smallest successor of an exec. */
int main(void)
{
    return 3;
}
