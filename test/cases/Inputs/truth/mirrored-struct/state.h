struct State {
  float *voltage;
};
void copyState(State *to, State *from, bool allocate);
