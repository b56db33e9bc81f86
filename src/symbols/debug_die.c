#include "symbols/debug_die.h"

#include <dwarf.h>

enum { LONGEST_CHAIN = 16 }; /* a corrupt file may refer in circles */

/* Language codes that older versions of dwarf.h lack. */
enum { CODE_CXX_17 = 0x2a, CODE_CXX_20 = 0x2b, CODE_FORTRAN_18 = 0x2d };

Dwarf_Die debug_die_follow(Dwarf_Die die, unsigned reference)
{
    for (int i = 0; i < LONGEST_CHAIN; i++) {
        Dwarf_Attribute attribute;
        Dwarf_Die target;
        if (!dwarf_formref_die(dwarf_attr(&die, reference, &attribute), &target))
            break;
        die = target;
    }
    return die;
}

static const char *text_of(Dwarf_Die *die, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    const char *text = dwarf_formstring(dwarf_attr_integrate(die, attribute_name, &attribute));
    return text && *text ? text : NULL;
}

const char *debug_die_name(Dwarf_Die *die)
{
    return text_of(die, DW_AT_name);
}

const char *debug_die_linkage_name(Dwarf_Die *die)
{
    const char *name = text_of(die, DW_AT_linkage_name);
    return name ? name : text_of(die, DW_AT_MIPS_linkage_name);
}

uint32_t debug_die_number(Dwarf_Die *die, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute_name, &attribute), &number) != 0)
        return 0;
    return (uint32_t)number;
}

enum language debug_die_language(Dwarf_Die *die)
{
    Dwarf_Die unit;
    switch (dwarf_diecu(die, &unit, NULL, NULL) ? debug_die_number(&unit, DW_AT_language) : 0) {
    case 0:
        return LANGUAGE_UNKNOWN;
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case CODE_CXX_17:
    case CODE_CXX_20:
        return LANGUAGE_CXX;
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
    case CODE_FORTRAN_18:
        return LANGUAGE_FORTRAN;
    case DW_LANG_Mips_Assembler:
        return LANGUAGE_ASSEMBLY;
    default:
        return LANGUAGE_OTHER;
    }
}
