void NAME(void)
{
}
