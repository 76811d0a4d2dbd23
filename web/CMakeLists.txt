# Only these libraries' headers are needed here: each is loaded when the service first uses it.
pkg_check_modules(sqlite REQUIRED sqlite3>=3.35)
pkg_check_modules(pq REQUIRED libpq>=12)

p4span_library(web USES job Threads::Threads)
target_include_directories(web SYSTEM PRIVATE ${microhttpd_INCLUDE_DIRS}
                           ${sqlite_INCLUDE_DIRS} ${pq_INCLUDE_DIRS})
p4span_embed(web SCHEMA_1 store/schema_1.sql)
p4span_embed(web SCHEMA_1_POSTGRES store/schema_1_postgres.sql)
p4span_embed(web SCHEMA_2 store/schema_2.sql)
p4span_embed(web OPENAPI_DOCUMENT http/openapi.json)
