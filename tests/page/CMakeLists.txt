# Each of these drives the page in Chromium, against a server of its own.
p4span_script_tests(js ${NODE})
