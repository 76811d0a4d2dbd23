// Renames what the service declares, where the base has the name.
#include "compose/merge.h"

const char *fresh_name(Merge *merge, const char *wanted) {
    const char *name = wanted;
    while (map_get_name(&merge->taken_names, name) >= 0) {
        int last = map_get_name(&merge->taken_names, wanted) + 1;
        map_set(merge->arena, &merge->taken_names, wanted, strlen(wanted), last);
        name = string_format(merge->arena, "%s_%d", wanted, last);
    }
    map_intern_name(merge->arena, &merge->taken_names, name, 1);
    return name;
}

const char *prefixed_name(Merge *merge, const char *suffix) {
    return fresh_name(merge, string_format(merge->arena, "%s_%s", merge->prefix, suffix));
}

const char *type_text(const Merge *merge, const Side *side, const P4Type *type) {
    if (type->kind == P4_TYPE_STACK)
        return string_format(merge->arena, "%s[%d]", type_text(merge, side, type->element),
                             type->size);
    return type->decl && !type->arguments.count ? printer_name(&side->printer, type->decl)
                                                : p4_type_name(merge->arena, type);
}

static void take_names(Merge *merge, const P4Program *program) {
    EACH (token, program->tokens)
        if (p4_is_word(token->kind))
            map_intern_name(merge->arena, &merge->taken_names, token->text, 1);
}

static bool is_in_a_scope(const P4Decl *decl) {
    return decl->kind != P4_DECL_FIELD && decl->kind != P4_DECL_MEMBER &&
           decl->kind != P4_DECL_ERRORS && decl->kind != P4_DECL_MATCH_KINDS;
}

static void list_declared(Merge *merge, const P4Decls *declarations, Map *names) {
    EACH (decl, *declarations) {
        if (!is_in_a_scope(*decl) || is_library_decl(merge->base.outline.program, *decl))
            continue;
        map_intern_name(merge->arena, names, (*decl)->name, 0);
        list_declared(merge, &(*decl)->parameters, names);
        list_declared(merge, &(*decl)->members, names);
    }
}

static void rename_if_taken(Merge *merge, const P4Decl *decl, const Map *base_names) {
    Printer *printer = &merge->service.printer;
    if (is_in_a_scope(decl) && !is_library_decl(printer->program, decl) &&
        !printer->tokens[decl->name_token].name && map_get_name(base_names, decl->name) >= 0)
        printer_rename(printer, decl, prefixed_name(merge, decl->name));
}

// The service's parser moves into the base's, so it takes that one's parameters.
static bool adopt_parser_parameters(Merge *merge) {
    const Block *own = &merge->service.outline.blocks[BLOCK_PARSER];
    const Block *base = &merge->base.outline.blocks[BLOCK_PARSER];
    if (own->decl->constructor_parameters.count)
        return REFUSE(merge, service, own->decl->constructor_parameters.at[0]->range,
                      "under a base, the parser cannot have constructor parameters: use constants");
    EACH (parameter, own->decl->parameters) {
        const P4Decl *twin = block_twin(base, own, *parameter);
        printer_rename(&merge->service.printer, *parameter, (twin ? twin : *parameter)->name);
    }
    return true;
}

static void rename_declarations(Merge *merge) {
    const P4Program *base = merge->base.outline.program, *service = merge->service.outline.program;
    Map base_names = {0};
    list_declared(merge, &base->declarations, &base_names);
    EACH (token, base->tokens)
        if (token->refers && !token->in_library && token->refers->kind == P4_DECL_VARIABLE)
            map_intern_name(merge->arena, &base_names, token->text, 0);
    EACH (decl, service->declarations)
        rename_if_taken(merge, *decl, &base_names);
    const P4Decl *parser = merge->service.outline.blocks[BLOCK_PARSER].decl;
    EACH (member, parser->members) {
        if ((*member)->kind == P4_DECL_STATE && !(*member)->transition)
            continue;
        rename_if_taken(merge, *member, &base_names);
        for (size_t i = 0; (*member)->body && i < (*member)->body->block.count; i++)
            if ((*member)->body->block.at[i]->kind == P4_STMT_DECLARATION)
                rename_if_taken(merge, (*member)->body->block.at[i]->declaration, &base_names);
    }
}

static const char *last_part(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

static void rename_object(Merge *merge, const P4Object *object) {
    Printer *printer = &merge->service.printer;
    const P4Annotation *annotation = p4_annotation(&object->decl->annotations, "name");
    if (annotation && annotation->body.first <= annotation->body.last)
        printer_replace(
            printer, annotation->body,
            string_format(merge->arena, "\"%s\"", prefixed_name(merge, last_part(object->name))));
    else if (!printer->tokens[object->decl->name_token].name)
        printer_rename(printer, object->decl, prefixed_name(merge, object->decl->name));
}

// The CLI takes any ending of a name that only one object has. So that the operator's commands
// keep working, no object of the service may end as one of the base's does.
static bool rename_objects(Merge *merge) {
    P4Objects base = {0}, own = {0};
    Printer *printer = &merge->service.printer;
    if (!p4_list_objects(merge->arena, merge->base.outline.program, &base, merge->diagnostics) ||
        !p4_list_objects(merge->arena, printer->program, &own, merge->diagnostics))
        return false;
    Map endings[P4_OBJECT_VALUE_SET + 1] = {0};
    EACH (object, base)
        map_intern_name(merge->arena, &endings[(*object)->kind], last_part((*object)->name), 0);
    EACH (entry, own) {
        const P4Object *object = *entry;
        const P4Decl *decl = object->decl;
        bool is_table_property = object->kind == P4_OBJECT_PROFILE && decl->kind == P4_DECL_TABLE;
        if (is_library_decl(printer->program, decl) || is_table_property)
            continue;
        if (map_get_name(&endings[object->kind], last_part(object->name)) >= 0)
            rename_object(merge, object);
        else if (decl->parent == merge->service.outline.blocks[BLOCK_PARSER].decl &&
                 !p4_annotation(&decl->annotations, "name"))
            printer_wrap(printer, decl->range,
                         string_format(merge->arena, "@name(\".%s\") ", object->name), "");
    }
    return true;
}

static const char *choose_metadata_field(Merge *merge) {
    EACH (field, merge->base.outline.metadata->fields)
        if (string_equal(field->name, merge->prefix))
            return prefixed_name(merge, "metadata");
    return merge->prefix;
}

bool choose_names(Merge *merge) {
    take_names(merge, merge->base.outline.program);
    take_names(merge, merge->service.outline.program);
    merge->metadata_field = choose_metadata_field(merge);
    printer_rename(&merge->service.printer, merge->service.outline.headers->decl,
                   merge->base.outline.headers->decl->name);
    if (!adopt_parser_parameters(merge))
        return false;
    rename_declarations(merge);
    return rename_objects(merge);
}
