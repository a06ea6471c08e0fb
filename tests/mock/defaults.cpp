// Each function that the mock driver does not define succeeds, and does nothing.
#include "cuda/driver.h"

// In two steps, so that cuda.h's macros first turn each name into that of its current version.
#define MOCK_QUOTE(name) #name
#define MOCK_DEFAULT(name) [[gnu::weak, gnu::alias("succeed")]] int default_##name() asm(MOCK_QUOTE(name));

extern "C" int succeed() { return CUDA_SUCCESS; }
SPECTRAL_DRIVER_FUNCTIONS(MOCK_DEFAULT)
