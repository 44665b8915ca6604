import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from judge.languages.catalog import Catalog
from judge.languages.lexing import MAX_CACHE_BYTES, TokenCache, tokens

CATALOG = Catalog.load(None)


def lex_numbers(cache, numbers):
    """Results that all have one size. A cached result is the same object as before, and a new one is only equal."""
    return [cache.lex(f"{number}", "text") for number in numbers]


def cache_for(entries):
    return TokenCache(entries * TokenCache(0).lex("0", "text").size)


@given(
    st.text("ab1 \n\t\r\"'\\/*#{}()<>=.;$é語\0", max_size=40),
    st.sampled_from([*sorted({CATALOG.get(name).lexer for name in CATALOG.names}), "no such lexer"]),
)
def test_lexing_loses_no_character(text, lexer):
    assert "".join(part for _, part in tokens(text.encode(), lexer)) == text


def test_the_end_of_a_very_long_file_is_kept_as_plain_text():
    text = "# a comment\n" * 6000
    assert "".join(part for _, part in tokens(text.encode(), "python")) == text


def test_a_lexer_that_stalls_in_one_match_leaves_the_rest_as_plain_text():
    text = "int x;\nint f" + " " * 20_000 + "y\n"
    assert "".join(part for _, part in tokens(text.encode(), "c")) == text
    assert len(list(tokens(b"int y;", "c"))) == 4


def test_a_source_is_cached_for_each_lexer():
    cache = TokenCache(10_000)
    as_python = cache.lex("x = 1", "python")
    assert cache.lex("x = 1", "text") != as_python
    assert cache.lex("x = 1", "python") is as_python


def test_the_least_recently_used_source_is_evicted():
    cache = cache_for(2)
    first, second, _, _ = lex_numbers(cache, [1, 2, 1, 3])
    first_again, second_again = lex_numbers(cache, [1, 2])
    assert first_again is first
    assert second_again is not second
    assert second_again == second


def test_the_memory_really_held_stays_within_the_bound():
    bound = 100_000
    TokenCache(0).lex("", "text")  # loads the lexer
    tracemalloc.start()
    try:
        cache = TokenCache(bound)
        for number in range(2000):
            cache.lex(f"{number:5000}", "text")
        with_cache, _ = tracemalloc.get_traced_memory()
        del cache
        without_cache, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert bound / 4 < with_cache - without_cache <= bound


def test_a_long_source_takes_the_room_of_many_short_ones():
    cache = cache_for(10)
    (short,) = lex_numbers(cache, [1])
    too_long = cache.lex("x = 1\n" * 400, "python")
    assert lex_numbers(cache, [1])[0] is not short
    assert cache.lex("x = 1\n" * 400, "python") is not too_long


def test_ten_programs_from_each_of_three_thousand_students_fit():
    program = "total = max(total + number, 0)\n" * 66  # 2 kB
    assert 10 * 3000 * TokenCache(0).lex(program, "python").size < MAX_CACHE_BYTES


def test_threads_neither_lose_nor_gain_room():
    cache = cache_for(5)
    numbers = [10**power for power in range(8)] * 100
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(lex_numbers, [cache] * 8, [numbers] * 8))
    finally:
        sys.setswitchinterval(interval)
    assert results == [lex_numbers(TokenCache(0), numbers)] * 8

    oldest, *newest = lex_numbers(cache, range(20, 26))
    assert all(new is old for new, old in zip(lex_numbers(cache, range(21, 26)), newest, strict=True))
    assert lex_numbers(cache, [20])[0] is not oldest
