#include <fstream>
#include <iostream>
#include <string>

__attribute__((noipa)) static void save()
{
    std::ofstream out("numbers");
    for (int i = 0; i < 20000; i++)
        out << i << '\n';
}

int main()
{
    save();
    std::ifstream in("numbers");
    for (std::string line; std::getline(in, line);)
        std::cout << line << '\n';
}
