// What a plugin of another release looks like. It must never be entered.
#include <cstdlib>

extern "C" const char* brood_plugin_abi() { return "Brood 0.0.1"; }

extern "C" void brood_plugin_register(void* /*registry*/) { std::abort(); }
