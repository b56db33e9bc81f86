/* Calls one function twice from each of 10,000 places. */
#define TEN(calls) calls calls calls calls calls calls calls calls calls calls

void leaf(void)
{
}

int main(void) /* NOLINT(readability-function-size): its size is the point */
{
    for (int round = 0; round < 2; round++) {
        TEN(TEN(TEN(TEN(leaf();))))
    }
    return 0;
}
