// The steps from an empty database to today's tables. Every release must open the databases of
// all before it, so a released step never changes: a change is a new step at the end.
#include "web/store/driver.h"

extern const char SCHEMA_1[], SCHEMA_1_POSTGRES[], SCHEMA_2[];

static const struct {
    const char *shared, *postgres;
} STEPS[] = {
    {SCHEMA_1, SCHEMA_1_POSTGRES},
    {SCHEMA_2, NULL},
};

void schema_upgrade(Session *session, const Driver *driver) {
    session_begin(session);
    if (driver->lock_schema)
        session_query(session, driver->lock_schema, NULL, 0);
    session_query(session, "CREATE TABLE IF NOT EXISTS p4span_schema (version bigint NOT NULL)",
                  NULL, 0);
    Rows rows = session_query(session, "SELECT max(version) FROM p4span_schema", NULL, 0);
    size_t version = rows.count ? (size_t)rows.at[0][0].integer : 0;
    if (version > COUNT_OF(STEPS))
        session_fail(session, TROUBLE_OTHER,
                     string_format(session->arena,
                                   "a later release of p4span has written it (its schema has "
                                   "version %zu, and this release knows %zu); upgrade p4span",
                                   version, COUNT_OF(STEPS)));
    for (; !session->trouble && version < COUNT_OF(STEPS); version++) {
        driver->run_script(session, STEPS[version].shared);
        if (driver == &POSTGRES_DRIVER && STEPS[version].postgres)
            driver->run_script(session, STEPS[version].postgres);
        QUERY(session, "INSERT INTO p4span_schema VALUES ($1)", integer_value(version + 1));
    }
    session_end(session);
}
