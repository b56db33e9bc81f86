#include "unwind/recovery.h"
