// Who may ask. Each check returns the refusal, or a reply without a status.
#pragma once

#include "web/http/request.h"

// Refuses what another site's page makes a browser send.
Reply check_site(const Request *request);
// Refuses a client that lacks the token or, if the server has none, is another user.
Reply check_client(const Request *request);
