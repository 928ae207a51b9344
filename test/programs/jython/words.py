import collections, decimal, hashlib, itertools, json, re, threading, zlib
from java.util import TreeMap

def primes():
    found = []
    for n in itertools.count(2):
        if all(n % p for p in itertools.takewhile(lambda p: p * p <= n, found)):
            found.append(n)
            yield n

text = " ".join("w%x" % (p % 97) for p in itertools.islice(primes(), 5000))
counts, lock = collections.Counter(), threading.Lock()

def count(pattern):
    for word in re.findall(pattern, text):
        with lock:
            counts[word] += 1

threads = [threading.Thread(target=count, args=(r"w%d\w" % i,)) for i in range(1, 5)]
for t in threads: t.start()
for t in threads: t.join()
print json.dumps(sorted(counts.items())[:8])
print TreeMap(counts).lastEntry(), hashlib.sha1(zlib.decompress(zlib.compress(text))).hexdigest()
print decimal.Decimal(2).sqrt(), 3 ** 200
def deep(n): return deep(n + 1)
try:
    deep(0)
except RuntimeError:
    print "too deep"
