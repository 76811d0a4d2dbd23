// Graphviz's DOT, with the attribute "function" of Cumulus's topology.dot.
#include <ctype.h>
#include <strings.h>

#include "topologies/formats/draft.h"
#include "topologies/formats/formats.h"
#include "topologies/formats/references.h"

enum { MAX_DEPTH = 32 };

// A punctuation mark is its own character.
enum { TOKEN_END = 0, TOKEN_WORD = 256, TOKEN_STRING, TOKEN_EDGE, TOKEN_UNCLOSED };

typedef struct {
    int kind;
    const char *start, *end;
} Token;

typedef struct {
    const char *id, *port, *start;
} Endpoint;

typedef VEC(Endpoint) Endpoints;
typedef VEC(json_t *) LinkRecords;

// The defaults of a graph or subgraph.
typedef struct {
    json_t *node, *edge;
    int depth;
} Scope;

typedef struct {
    Draft *draft;
    Token token;
    Endpoints mentions; // of the current statement of the outermost graph
    Map declared;
} Parser;

static const char *skip_space(const char *at) {
    while (true) {
        at += strspn(at, " \t\n");
        const char *comment_end = string_starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (comment_end)
            at = comment_end + 2;
        else if (*at == '#' || string_starts_with(at, "//"))
            at += strcspn(at, "\n");
        else
            return at;
    }
}

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '.' ||
           !isascii(character);
}

static Token scan_string(const char *start) {
    const char *at = start + 1;
    if (*start == '"')
        while (*(at += strcspn(at, "\"\\")) == '\\')
            at += at[1] ? 2 : 1;
    else
        for (int depth = 1; *at && (depth += (*at == '<') - (*at == '>'));)
            at++;
    return *at ? (Token){TOKEN_STRING, start, at + 1} : (Token){TOKEN_UNCLOSED, start, at};
}

static Token scan(const char *from) {
    const char *start = skip_space(from), *at = start + (*start == '-');
    if (*start == '"' || *start == '<')
        return scan_string(start);
    if (*start == '-' && (*at == '-' || *at == '>'))
        return (Token){TOKEN_EDGE, start, start + 2};
    if (!is_word_character(*at) || (at > start && !isdigit((unsigned char)*at) && *at != '.'))
        return (Token){*start, start, start + (*start != '\0')};
    while (is_word_character(*at))
        at++;
    return (Token){TOKEN_WORD, start, at};
}

static bool is_keyword(Token token, const char *word) {
    return token.kind == TOKEN_WORD && (size_t)(token.end - token.start) == strlen(word) &&
           !strncasecmp(token.start, word, strlen(word));
}

static bool is_id(Token token) {
    return token.kind == TOKEN_WORD || token.kind == TOKEN_STRING;
}

static void advance(Parser *parser) {
    parser->token = scan(parser->token.end);
}

static bool accept(Parser *parser, int kind) {
    if (parser->token.kind != kind)
        return false;
    advance(parser);
    return true;
}

static bool refuse_token(const Parser *parser, const char *wanted) {
    Token token = parser->token;
    if (token.kind == TOKEN_UNCLOSED)
        return DRAFT_FAIL(parser->draft, token.start, "this string is never closed");
    return DRAFT_FAIL(parser->draft, token.start, "expected %s%s", wanted,
                      token.kind == '-' ? "; put a name that has a '-' in double quotes" : "");
}

static void append_string(Text *text, Token token) {
    for (const char *at = token.start + 1, *last = token.end - 1; at < last;) {
        size_t plain = MIN(strcspn(at, "\\&\">"), (size_t)(last - at));
        text_append_bytes(text, at, plain);
        at += plain;
        if (at == last)
            return;
        size_t taken = reference_decode(text, at);
        if (!taken && *at == '\\' && *token.start == '"') {
            text_append_bytes(text, at + (at[1] == '"'), at[1] == '\n' ? 0 : 2 - (at[1] == '"'));
            taken = 2;
        } else if (!taken) {
            text_append_bytes(text, at, taken = 1);
        }
        at += taken;
    }
}

// id = word | string { '+' string }
static bool parse_id(Parser *parser, const char *wanted, const char **id) {
    Text text = {.arena = parser->draft->arena};
    do {
        Token token = parser->token;
        if (!is_id(token))
            return refuse_token(parser, wanted);
        if (token.kind == TOKEN_WORD)
            text_append_bytes(&text, token.start, token.end - token.start);
        else
            append_string(&text, token);
        advance(parser);
    } while (accept(parser, '+'));
    *id = text_string(&text);
    return true;
}

// These would replace what the statement itself says.
static bool is_reserved(const char *name) {
    return !strcasecmp(name, "id") || !strcasecmp(name, "source") || !strcasecmp(name, "target");
}

// attributes = { '[' { id '=' id [ ',' | ';' ] } ']' }
static bool parse_attributes(Parser *parser, json_t *attributes) {
    while (accept(parser, '['))
        while (!accept(parser, ']')) {
            const char *start = parser->token.start, *name = "", *value = "";
            if (!parse_id(parser, "an attribute or ']'", &name) ||
                !(accept(parser, '=') || refuse_token(parser, "'='")) ||
                !parse_id(parser, "a value", &value))
                return false;
            if (json_object_size(attributes) >= MAX_ATTRIBUTES)
                return DRAFT_FAIL(parser->draft, start, "this is past the limit of %d attributes",
                                  MAX_ATTRIBUTES);
            json_object_del(attributes, name);
            if (!is_reserved(name) && !string_equal(value, "\\N")) // the label that repeats the id
                record_set(attributes, name, value);
            if (!accept(parser, ','))
                accept(parser, ';');
        }
    return true;
}

static bool count_copies(Parser *parser, size_t attributes) {
    return draft_check_size(parser->draft, parser->token.start, attributes);
}

static bool is_compass_point(const char *port) {
    static const char *const points[] = {"n", "ne", "e", "se", "s", "sw", "w", "nw", "c", "_"};
    for (size_t i = 0; i < COUNT_OF(points) && strlen(port) <= 2; i++)
        if (string_equal(port, points[i]))
            return true;
    return false;
}

// node = id [ ':' port [ ':' compass point ] ]
static bool parse_node(Parser *parser, const Scope *scope) {
    Endpoint endpoint = {.start = parser->token.start};
    const char *compass_point;
    if (!parse_id(parser, "a node, an edge or '}'", &endpoint.id) ||
        (accept(parser, ':') && !parse_id(parser, "a port", &endpoint.port)) ||
        (accept(parser, ':') && !parse_id(parser, "a compass point", &compass_point)))
        return false;
    if (endpoint.port && is_compass_point(endpoint.port))
        endpoint.port = NULL;
    PUSH(parser->draft->arena, &parser->mentions, endpoint);
    if (draft_find(parser->draft, endpoint.id))
        return true;
    record_inherit(draft_node(parser->draft, endpoint.start, endpoint.id), scope->node);
    return count_copies(parser, json_object_size(scope->node));
}

static bool parse_body(Parser *parser, const Scope *outer);

// operand = node { ',' node } | [ 'subgraph' [ id ] ] body
static bool parse_operand(Parser *parser, const Scope *scope) {
    if (is_keyword(parser->token, "subgraph")) {
        advance(parser);
        if (is_id(parser->token))
            advance(parser);
        return parse_body(parser, scope);
    }
    if (parser->token.kind == '{')
        return parse_body(parser, scope);
    do
        if (!parse_node(parser, scope))
            return false;
    while (accept(parser, ','));
    return true;
}

// A subgraph stands for each of its nodes once, however often it mentions them.
static void drop_repeats(Parser *parser, size_t first) {
    Endpoints *mentions = &parser->mentions;
    if (mentions->count - first < 2)
        return;
    Map seen = {0};
    size_t kept = first;
    for (size_t i = first; i < mentions->count; i++)
        if (map_intern_name(parser->draft->arena, &seen, mentions->at[i].id, (int)i) == (int)i)
            mentions->at[kept++] = mentions->at[i];
    mentions->count = kept;
}

// Links each mention from `first` to each from `second` on.
static bool add_links(Parser *parser, size_t first, size_t second, LinkRecords *links) {
    const Endpoint *mentions = parser->mentions.at;
    size_t more = (second - first) * (parser->mentions.count - second);
    if (!topology_fits(0, json_array_size(parser->draft->links) + more, 0))
        return DRAFT_FAIL(parser->draft, parser->token.start, PAST_THE_LIMIT);
    for (size_t from = first; from < second; from++)
        for (size_t to = second; to < parser->mentions.count; to++) {
            json_t *link =
                draft_link(parser->draft, mentions[from].start, mentions[from].id, mentions[to].id);
            record_set(link, PORT_KEYS[0], mentions[from].port);
            record_set(link, PORT_KEYS[1], mentions[to].port);
            PUSH(parser->draft->arena, links, link);
        }
    return true;
}

// The attributes are a new object, or NULL if the statement has none.
static bool parse_own_attributes(Parser *parser, json_t **attributes) {
    if (parser->token.kind == '[')
        *attributes = json_owned_by(parser->draft->arena, json_object());
    return parse_attributes(parser, *attributes);
}

static bool declare_nodes(Parser *parser, size_t first, json_t *attributes) {
    for (size_t i = first; i < parser->mentions.count; i++) {
        const char *id = parser->mentions.at[i].id;
        map_intern_name(parser->draft->arena, &parser->declared, id, 0);
        json_object_update(draft_find(parser->draft, id), attributes);
        if (!count_copies(parser, json_object_size(attributes)))
            return false;
    }
    return true;
}

// Graphviz's other way to write `a:port`.
static void take_port_attributes(json_t *link) {
    static const char *const keys[] = {"tailport", "headport"};
    for (int end = 0; end < 2; end++) {
        const char *port = text_at(link, keys[end]);
        if (port && !is_compass_point(port))
            record_set(link, PORT_KEYS[end], port);
        json_object_del(link, keys[end]);
    }
}

// nodes or edges = operand { ( '--' | '->' ) operand } attributes
static bool parse_nodes_or_edges(Parser *parser, const Scope *scope) {
    size_t first = parser->mentions.count;
    bool is_subgraph = parser->token.kind == '{' || is_keyword(parser->token, "subgraph");
    if (!parse_operand(parser, scope))
        return false;
    json_t *attributes = NULL;
    if (parser->token.kind != TOKEN_EDGE)
        return parse_own_attributes(parser, &attributes) &&
               (is_subgraph || declare_nodes(parser, first, attributes));
    drop_repeats(parser, first);
    LinkRecords links = {0};
    for (size_t second; accept(parser, TOKEN_EDGE); first = second) {
        second = parser->mentions.count;
        if (!parse_operand(parser, scope))
            return false;
        drop_repeats(parser, second);
        if (!add_links(parser, first, second, &links))
            return false;
    }
    if (!parse_own_attributes(parser, &attributes))
        return false;
    EACH (link, links) {
        json_object_update(*link, attributes);
        record_inherit(*link, scope->edge);
        take_port_attributes(*link);
        if (!count_copies(parser, json_object_size(*link)))
            return false;
    }
    return true;
}

// statement = ( 'graph' | 'node' | 'edge' ) attributes | id '=' id | nodes or edges
static bool parse_statement(Parser *parser, const Scope *scope) {
    Token token = parser->token;
    bool is_node = is_keyword(token, "node"), is_edge = is_keyword(token, "edge");
    if (is_node || is_edge || is_keyword(token, "graph")) {
        advance(parser);
        if (parser->token.kind != '[')
            return refuse_token(parser, "'[' after this keyword; a node of that name needs quotes");
        return parse_attributes(parser, is_node ? scope->node : is_edge ? scope->edge : NULL);
    }
    if (!is_id(token) || *skip_space(token.end) != '=')
        return parse_nodes_or_edges(parser, scope);
    const char *value;
    advance(parser);
    advance(parser);
    return parse_id(parser, "a value", &value);
}

// body = '{' { statement [ ';' ] } '}'
static bool parse_body(Parser *parser, const Scope *outer) {
    Arena *arena = parser->draft->arena;
    const char *start = parser->token.start;
    if (!accept(parser, '{'))
        return refuse_token(parser, "'{'");
    if (outer->depth == MAX_DEPTH)
        return DRAFT_FAIL(parser->draft, start, "subgraphs nest deeper than the limit of %d",
                          MAX_DEPTH);
    Scope scope = {json_owned_by(arena, json_object()), json_owned_by(arena, json_object()),
                   outer->depth + 1};
    record_inherit(scope.node, outer->node);
    record_inherit(scope.edge, outer->edge);
    if (!count_copies(parser, json_object_size(scope.node) + json_object_size(scope.edge)))
        return false;
    while (!accept(parser, '}')) {
        if (parser->token.kind == TOKEN_END)
            return DRAFT_FAIL(parser->draft, start, "this '{' is never closed");
        if (!outer->depth)
            parser->mentions.count = 0;
        if (!accept(parser, ';') && !parse_statement(parser, &scope))
            return false;
    }
    return true;
}

// DOT lets an edge declare its nodes. In a file that gives nodes their roles, that is a slip.
static bool settle_roles(const Parser *parser) {
    const Draft *draft = parser->draft;
    bool has_roles = false;
    size_t index;
    json_t *node;
    json_array_foreach (draft->nodes, index, node) {
        if (!json_object_get(node, "role"))
            record_set(node, "role", text_at(node, "function"));
        has_roles |= json_object_get(node, "role") != NULL;
    }
    EACH (entry, draft->origins) {
        const char *id = text_at(entry->record, "id");
        if (has_roles && id && map_get_name(&parser->declared, id) < 0 &&
            !json_object_get(entry->record, "role"))
            return DRAFT_FAIL(draft, entry->origin, "the link's end '%s' is not a declared node",
                              id);
    }
    return true;
}

// header = [ 'strict' ] ( 'graph' | 'digraph' ) [ id ]. Returns the token after it, or the end.
static Token scan_header(const char *text, bool *is_directed) {
    Token token = scan(text);
    if (is_keyword(token, "strict"))
        token = scan(token.end);
    *is_directed = is_keyword(token, "digraph");
    if (!*is_directed && !is_keyword(token, "graph"))
        return (Token){TOKEN_END, text, text};
    token = scan(token.end);
    return is_id(token) ? scan(token.end) : token;
}

bool dot_is(const char *text) {
    bool is_directed;
    return scan_header(text, &is_directed).kind == '{';
}

Topology *dot_read(Arena *arena, Arena *scratch, const Source *source, Diagnostics *diagnostics) {
    Draft *draft = draft_of_text(scratch, source, diagnostics);
    if (!draft)
        return NULL;
    Parser parser = {draft, .token = scan_header(source->text, &draft->is_directed)};
    draft->is_simple = is_keyword(scan(source->text), "strict");
    bool is_read = parse_body(&parser, &(Scope){0}) &&
                   (parser.token.kind == TOKEN_END ||
                    refuse_token(&parser, "the end of the file, since a topology is one graph")) &&
                   settle_roles(&parser);
    return is_read ? draft_finish(arena, draft) : NULL;
}
