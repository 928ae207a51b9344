#include <stdio.h>
#include <stdlib.h>

static void handler(void) { puts(NAME " handler"); }

__attribute__((constructor)) static void start(void) { atexit(handler); }

__attribute__((destructor(200))) static void first(void) { puts(NAME " first destructor"); }

__attribute__((destructor(101))) static void second(void) { puts(NAME " second destructor"); }
