// multipart/form-data (RFC 7578). libmicrohttpd's reader silently drops the parts that Java's and
// .NET's clients send, which have a charset after the boundary or names without quotes.
#pragma once

#include "web/http/request.h"

typedef struct {
    const char *field;
    File file; // its name is NULL for a plain value
} FormPart;

typedef VEC(FormPart) Form;

bool request_is_form(const Request *request);
// The parts point into the request's body. Names are valid UTF-8.
Reply form_parse(const Request *request, Form *form);
