// The program, and declarations of values and of things to call. A name comes into scope only after
// its body, so nothing can call itself.
#include "p4lib/check/check.h"

enum { MAX_PARAMETERS = 1000 };

P4Lead p4_parse_lead(P4Parser *parser) {
    int first = parser->next;
    return (P4Lead){first, p4_parse_annotations(parser)};
}

P4Decl *p4_begin_declaration(P4Parser *parser, P4DeclKind kind, P4Lead lead) {
    P4Decl *decl = NEW(parser->arena, P4Decl);
    *decl = (P4Decl){.kind = kind,
                     .range.first = lead.first,
                     .parent = parser->owner,
                     .annotations = lead.annotations,
                     .type = p4_plain_type(P4_TYPE_VOID)};
    return parser->owner = decl;
}

P4Decl *p4_end_declaration(P4Parser *parser, P4Decl *decl) {
    decl->range.last = parser->next - 1;
    decl->depth = MAX(0, decl->depth - parser->depth);
    parser->owner = (P4Decl *)decl->parent;
    p4_reach(parser, decl->depth);
    return decl;
}

void p4_parse_declared_name(P4Parser *parser, P4Decl *decl) {
    decl->name_token = p4_expect_name(parser);
    decl->name = parser->tokens[decl->name_token].text;
}

// declarator: NAME {arraySuffix}
void p4_parse_declarator(P4Parser *parser, P4Decl *decl, const P4Type *type) {
    p4_parse_declared_name(parser, decl);
    decl->type = p4_parse_array_suffixes(parser, type);
}

static void add_parameter(P4Parser *parser, P4Decls *parameters, P4Decl *parameter) {
    if (parameters->count >= MAX_PARAMETERS)
        P4_FAIL_AT(parser, parameter->name_token, "more parameters than the limit of %d",
                   MAX_PARAMETERS);
    PUSH(parser->arena, parameters, parameter);
}

// typeParameters: ["<" NAME {"," NAME} ">"]
void p4_parse_type_parameters(P4Parser *parser, P4Decl *decl) {
    if (!p4_accept(parser, P4_TOKEN_LESS))
        return;
    do {
        P4Decl *parameter =
            p4_begin_declaration(parser, P4_DECL_TYPE_PARAMETER, p4_parse_lead(parser));
        p4_parse_declared_name(parser, parameter);
        parameter->type = p4_new_type(parser, (P4Type){P4_TYPE_VARIABLE, .decl = parameter});
        p4_declare(parser, parameter);
        add_parameter(parser, &decl->type_parameters, p4_end_declaration(parser, parameter));
    } while (p4_accept(parser, P4_TOKEN_COMMA));
    p4_expect_closing_angle(parser);
}

// value: type declarator ["=" expression]
static P4Decl *parse_value(P4Parser *parser, P4Decl *decl) {
    p4_parse_declarator(parser, decl, p4_parse_type(parser));
    if (decl->kind == P4_DECL_CONSTANT || p4_peek(parser) == P4_TOKEN_ASSIGN) {
        p4_expect(parser, P4_TOKEN_ASSIGN);
        decl->value = p4_parse_expression(parser);
        if (decl->kind != P4_DECL_PARAMETER || !decl->type->is_open)
            p4_check_value(parser, decl->value, decl->type);
    }
    return p4_end_declaration(parser, decl);
}

// parameter: annotations ["in" | "out" | "inout"] value
static P4Decl *parse_parameter(P4Parser *parser) {
    P4Decl *parameter = p4_begin_declaration(parser, P4_DECL_PARAMETER, p4_parse_lead(parser));
    if (p4_accept(parser, P4_TOKEN_IN))
        parameter->direction = P4_IN;
    else if (p4_accept(parser, P4_TOKEN_OUT))
        parameter->direction = P4_OUT;
    else if (p4_accept(parser, P4_TOKEN_INOUT))
        parameter->direction = P4_INOUT;
    return parse_value(parser, parameter);
}

// parameters: "(" [parameter {"," parameter}] ")"
P4Decls p4_parse_parameters(P4Parser *parser) {
    P4Decls parameters = {0};
    p4_expect(parser, P4_TOKEN_OPEN_PAREN);
    if (p4_peek(parser) != P4_TOKEN_CLOSE_PAREN)
        do
            add_parameter(parser, &parameters, parse_parameter(parser));
        while (p4_accept(parser, P4_TOKEN_COMMA));
    p4_expect(parser, P4_TOKEN_CLOSE_PAREN);
    EACH (parameter, parameters)
        p4_declare(parser, *parameter);
    return parameters;
}

// rest: parameters (block | ";"), in the scope that the caller opened
static P4Decl *finish_callable(P4Parser *parser, P4Decl *decl) {
    decl->parameters = p4_parse_parameters(parser);
    decl->parameters_end = parser->next - 1;
    decl->has_body = decl->kind != P4_DECL_METHOD;
    if (decl->has_body)
        decl->body = p4_parse_block(parser);
    else
        p4_expect(parser, P4_TOKEN_SEMICOLON);
    p4_close_scope(parser);
    return p4_end_declaration(parser, decl);
}

// function: type NAME typeParameters rest
static P4Decl *parse_function(P4Parser *parser, P4DeclKind kind, P4Lead lead) {
    P4Decl *decl = p4_begin_declaration(parser, kind, lead);
    // The result may use the type parameters that follow it, so they are read first.
    int result = parser->next;
    if (!p4_is_word(p4_peek(parser)) && p4_peek(parser) != P4_TOKEN_DOT)
        p4_fail_expecting(parser, "a declaration");
    parser->next = p4_skip_type(parser);
    p4_parse_declared_name(parser, decl);
    p4_open_scope(parser);
    p4_parse_type_parameters(parser, decl);
    int parameters = parser->next;
    parser->next = result;
    decl->type = p4_parse_type(parser);
    if (parser->next != decl->name_token)
        p4_fail_expecting(parser, "a name");
    parser->next = parameters;
    return finish_callable(parser, decl);
}

// namedCallable: NAME rest
static P4Decl *parse_named_callable(P4Parser *parser, P4DeclKind kind, P4Lead lead) {
    P4Decl *decl = p4_begin_declaration(parser, kind, lead);
    p4_parse_declared_name(parser, decl);
    p4_open_scope(parser);
    return finish_callable(parser, decl);
}

static P4Decl *declared(P4Parser *parser, P4Decl *decl) {
    p4_declare(parser, decl);
    return decl;
}

// action: "action" namedCallable
P4Decl *p4_parse_action(P4Parser *parser, P4Lead lead) {
    parser->next++;
    return declared(parser, parse_named_callable(parser, P4_DECL_ACTION, lead));
}

// method: annotations (["abstract"] function | namedCallable)
static P4Decl *parse_method(P4Parser *parser) {
    P4Lead lead = p4_parse_lead(parser);
    p4_accept(parser, P4_TOKEN_ABSTRACT);
    bool is_constructor = parser->tokens[parser->next].text == parser->owner->name &&
                          p4_peek_second(parser) == P4_TOKEN_OPEN_PAREN;
    P4Decl *method =
        (is_constructor ? parse_named_callable : parse_function)(parser, P4_DECL_METHOD, lead);
    p4_add_member(parser, method->parent, method);
    return method;
}

// extern: "extern" (NAME typeParameters "{" {method} "}" | NAME ";" | function)
static P4Decl *parse_extern(P4Parser *parser, P4Lead lead) {
    parser->next++;
    if (p4_is_name(parser->tokens[p4_skip_type(parser)].kind))
        return declared(parser, parse_function(parser, P4_DECL_METHOD, lead));
    P4Decl *decl = p4_begin_declaration(parser, P4_DECL_EXTERN, lead);
    p4_parse_declared_name(parser, decl);
    decl->type = p4_new_type(parser, (P4Type){P4_TYPE_EXTERN, .decl = decl});
    p4_declare(parser, decl);
    if (!p4_accept(parser, P4_TOKEN_SEMICOLON)) {
        p4_open_scope(parser);
        p4_parse_type_parameters(parser, decl);
        p4_expect(parser, P4_TOKEN_OPEN_BRACE);
        while (p4_more_in_braces(parser))
            PUSH(parser->arena, &decl->members, parse_method(parser));
        p4_close_scope(parser);
    }
    return p4_end_declaration(parser, decl);
}

static bool at_instance(const P4Parser *parser) {
    return parser->tokens[p4_skip_type(parser)].kind == P4_TOKEN_OPEN_PAREN;
}

static P4Decl *parse_instance(P4Parser *parser, P4Lead lead);

// initialiser: "{" {annotations (instance | function)} "}"
static void parse_initialiser(P4Parser *parser, P4Decl *instance) {
    const P4Type *outer = parser->this;
    parser->this = instance->type;
    p4_expect(parser, P4_TOKEN_OPEN_BRACE);
    p4_descend(parser);
    p4_open_scope(parser);
    while (p4_more_in_braces(parser)) {
        P4Lead lead = p4_parse_lead(parser);
        PUSH(parser->arena, &instance->members,
             at_instance(parser)
                 ? parse_instance(parser, lead)
                 : declared(parser, parse_function(parser, P4_DECL_FUNCTION, lead)));
    }
    p4_close_scope(parser);
    p4_ascend(parser);
    parser->this = outer;
}

// instance: construction declarator ["=" initialiser] ";"
static P4Decl *parse_instance(P4Parser *parser, P4Lead lead) {
    P4Decl *decl = p4_begin_declaration(parser, P4_DECL_INSTANCE, lead);
    decl->value = p4_parse_construction(parser);
    p4_parse_declarator(parser, decl, decl->value->type);
    p4_declare(parser, decl);
    if (p4_accept(parser, P4_TOKEN_ASSIGN))
        parse_initialiser(parser, decl);
    p4_expect(parser, P4_TOKEN_SEMICOLON);
    return p4_end_declaration(parser, decl);
}

P4Decl *p4_parse_variable(P4Parser *parser, P4Lead lead) {
    return declared(parser,
                    parse_value(parser, p4_begin_declaration(parser, P4_DECL_VARIABLE, lead)));
}

bool p4_at_local(const P4Parser *parser) {
    if (p4_peek(parser) == P4_TOKEN_CONST)
        return true;
    if (p4_at_type(parser))
        return parser->tokens[p4_skip_type(parser)].kind != P4_TOKEN_DOT;
    // A misspelt type is best reported as one.
    return p4_peek(parser) == P4_TOKEN_NAME && !p4_lookup(parser, parser->next, false) &&
           p4_is_name(parser->tokens[p4_skip_type(parser)].kind);
}

// local: "const" value ";" | instance | value ";"
P4Decl *p4_parse_local(P4Parser *parser, P4Lead lead) {
    P4DeclKind kind = p4_accept(parser, P4_TOKEN_CONST) ? P4_DECL_CONSTANT : P4_DECL_VARIABLE;
    if (kind != P4_DECL_CONSTANT && at_instance(parser))
        return parse_instance(parser, lead);
    P4Decl *decl = parse_value(parser, p4_begin_declaration(parser, kind, lead));
    decl->range.last = parser->next;
    p4_expect(parser, P4_TOKEN_SEMICOLON);
    return declared(parser, decl);
}

// declaration: annotations (dataType | blockDeclaration | extern | action | "const" value ";"
//                           | instance | function)
static P4Decl *parse_declaration(P4Parser *parser) {
    P4Lead lead = p4_parse_lead(parser);
    switch (p4_peek(parser)) {
    case P4_TOKEN_HEADER:
    case P4_TOKEN_HEADER_UNION:
    case P4_TOKEN_STRUCT:
    case P4_TOKEN_ENUM:
    case P4_TOKEN_TYPEDEF:
    case P4_TOKEN_TYPE:
        return p4_parse_data_type(parser, lead);
    case P4_TOKEN_ERROR:
    case P4_TOKEN_MATCH_KIND:
        if (p4_peek_second(parser) == P4_TOKEN_OPEN_BRACE)
            return p4_parse_data_type(parser, lead);
        break;
    case P4_TOKEN_PARSER:
    case P4_TOKEN_CONTROL:
    case P4_TOKEN_PACKAGE:
        return p4_parse_block_declaration(parser, lead);
    case P4_TOKEN_EXTERN:
        return parse_extern(parser, lead);
    case P4_TOKEN_ACTION:
        return p4_parse_action(parser, lead);
    case P4_TOKEN_CONST:
        return p4_parse_local(parser, lead);
    case P4_TOKEN_TABLE:
        P4_FAIL_AT(parser, parser->next, "a table must be inside a control");
    default:
        break;
    }
    return at_instance(parser) ? parse_instance(parser, lead)
                               : declared(parser, parse_function(parser, P4_DECL_FUNCTION, lead));
}

// program: {declaration | ";"}
void p4_parse(P4Reader *reader) {
    P4Program *program = reader->program;
    P4Parser parser = {.reader = reader, .arena = reader->arena, .tokens = program->tokens.at};
    while (p4_peek(&parser) != P4_TOKEN_END) {
        if (p4_accept(&parser, P4_TOKEN_SEMICOLON))
            continue;
        P4Decl *decl = parse_declaration(&parser);
        PUSH(reader->arena, &program->declarations, decl);
        if (decl->kind == P4_DECL_INSTANCE && decl->type->kind == P4_TYPE_PACKAGE &&
            string_equal(decl->name, "main"))
            program->main = decl;
    }
}
