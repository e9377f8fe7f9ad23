# Exceptions and thread cancellation unwind through members.
common='#include <pthread.h>
#include <cstdio>
#include <stdexcept>
struct Trouble : std::logic_error { using logic_error::logic_error; };
struct Note { const char* text; ~Note() { puts(text); } };
void base(bool), top(bool);'
libraryxx base <<<"$common void base(bool leave) { Note n{\"base\"}; if (leave) pthread_exit(nullptr); throw Trouble(\"trouble\"); }"
libraryxx top -lbase <<<"$common void top(bool leave) { Note n{\"top\"}; base(leave); }"
programxx -ltop <<<"$common int main() { try { top(false); } catch (Trouble& t) { puts(t.what()); }
  pthread_t t; pthread_create(&t, nullptr, [](void*) -> void* { top(true); return nullptr; }, nullptr); pthread_join(t, nullptr); }"
both_ways
as_program --include-so libstdc++
never_says 'libstdc\+\+' readelf -d out/main
