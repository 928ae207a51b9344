#include <errno.h>
#include <pthread.h>

typedef struct { long a, b; } Longs;
typedef struct { double a, b; } Doubles;
typedef struct { float a, b; int c, d; } Mixed;
typedef struct { long a, b, c, d; } Large;

/* Each function changes its argument, passes it to Java, and changes the result. */
#define RELAY(name, T, change) T name(T (*f)(T), T v) { change; v = f(v); change; errno = 33; return v; }
RELAY(bytes, signed char, v -= 3)
RELAY(shorts, short, v -= 300)
RELAY(chars, unsigned short, v += 300)
RELAY(booleans, _Bool, v = !v)
RELAY(floats, float, v *= 1.5f)
RELAY(longs, Longs, v.a += v.b)
RELAY(doubles, Doubles, v.b -= v.a)
RELAY(mixed, Mixed, (v.b += v.c, v.d -= v.a))
RELAY(large, Large, (v.d += v.a, v.b *= v.c))

#define FOUR(n) int i##n, double d##n, long l##n, float f##n
#define PASS(n) i##n - 1, d##n * 2, l##n + 1, f##n / 2
#define MANY FOUR(1), FOUR(2), FOUR(3), FOUR(4), FOUR(5), FOUR(6)
double many(double (*f)(MANY), MANY) { return -f(PASS(1), PASS(2), PASS(3), PASS(4), PASS(5), PASS(6)); }

static void *count(void *f) {
    long n = 0;
    for (int i = 0; i < 100; i++) n = ((long (*)(long)) f)(n);
    return (void *) n;
}

long threads(long (*f)(long)) {
    pthread_t all[4];
    long total = 0;
    for (int i = 0; i < 4; i++) pthread_create(&all[i], 0, count, f);
    for (int i = 0; i < 4; i++) {
        void *n;
        pthread_join(all[i], &n);
        total += (long) n;
    }
    return total;
}
