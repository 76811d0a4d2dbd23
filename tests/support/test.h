// What every test includes: cmocka, and a fresh arena and diagnostics for each test.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/base.h"

// The exit status that makes CTest show a test as skipped.
enum { TEST_SKIPPED = 77 };

extern Arena *test_arena;
extern Diagnostics *test_diagnostics;

int test_set_up(void **state);
int test_tear_down(void **state);

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_setup_teardown(name, test_set_up, test_tear_down)

void assert_contains(const char *text, const char *part);
// Fails with the diagnostics' error unless `succeeded`.
void assert_succeeds(bool succeeded);
// Checks that the error, as the terminal shows it, contains `part`.
void assert_error_says(const char *part);
