"""Finds bad accesses, undefined behaviour and leaks in C and C++, inside the same sandbox as any other run.

The ordinary run alone decides time, memory and output. The test is then run again under each of two tools, since
neither sees everything. The compiler's sanitizers see overruns of any array, and undefined behaviour. Valgrind sees
unset values and leaks; LeakSanitizer would need ptrace, which the sandbox refuses.
"""
