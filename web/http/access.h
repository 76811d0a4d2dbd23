// Who may ask. Each check returns the refusal, or a reply without a status.
#pragma once

#include "web/http/request.h"

// Refuses what another site's page makes a browser send.
Reply check_site(const Request *request);
Reply check_token(const Request *request);
