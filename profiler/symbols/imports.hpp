// Standing in for a function without defining its symbol.
#pragma once

namespace sonde::symbols {

/// The function to call in place of the one of that name, or null to leave it.
using Substitute = void*(const char* name);

/// Changes where the modules that are loaded now find the functions that they import. Unlike
/// interposing, it does not fool a program that tests a weak symbol for being there.
void redirect_imports(Substitute* substitute);

}  // namespace sonde::symbols
