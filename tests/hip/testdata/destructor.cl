global int state;

__attribute__((destructor)) void last(void) { printf("the kernel left %d\n", state); }

kernel void test(void) { state = 7; }
