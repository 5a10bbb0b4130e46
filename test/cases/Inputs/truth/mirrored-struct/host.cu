#include "state.h"
void makeState(State *state) { state->voltage = new float[1024]; }
