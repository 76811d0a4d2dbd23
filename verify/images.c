#include "verify/images.h"

#include "verify/frames.h"

// The switches that run one program on one side.
typedef struct {
    const SwitchUnderTest *first;
    size_t shared_bytes; // of the bundle's files: the lines that all start with
    const Image *common; // NULL until one needs it
    Map image_index;     // by what follows the common entries
    VEC(const Image *) images;
} Family;

typedef struct {
    Lab *lab;
    Arena *arena, *scratch;
    Map family_index;
    VEC(Family) families;
} ImageReader;

// The length of the whole lines, of at most `most` bytes, that both files start with.
static size_t shared_length(const Source *a, const Source *b, size_t most) {
    most = MIN(most, MIN(a->length, b->length));
    size_t length = memcmp(a->text, b->text, most) == 0 ? most : 0;
    while (length < most && a->text[length] == b->text[length])
        length++;
    while (length && a->text[length - 1] != '\n')
        length--;
    return length;
}

static Family *family_of(ImageReader *reader, const SwitchUnderTest *input, Side side) {
    const void *key[] = {input->program, NULL};
    if (side == REFERENCE) {
        key[0] = input->original;
        key[1] = input->entries;
    }
    int next = (int)reader->families.count;
    int index = map_intern(reader->scratch, &reader->family_index, key, sizeof key, next);
    if (index == next)
        PUSH(reader->scratch, &reader->families, (Family){input, .shared_bytes = SIZE_MAX});
    return &reader->families.at[index];
}

static const Outline *read_outline(ImageReader *reader, const SwitchUnderTest *input, Side side) {
    Lab *lab = reader->lab;
    const Segments *segments = lab->network->segments;
    if (side == BUNDLE) {
        P4Options options = {.files = NEW(reader->arena, Files)};
        const P4Program *program =
            p4_read(reader->arena, input->program, &options, lab->diagnostics);
        return program ? outline_generated(reader->arena, program, input->program->name, segments)
                       : NULL;
    }
    const Outline *outline =
        outline_original(reader->arena, input->original, segments, lab->diagnostics);
    if (outline)
        lab->empty_segments &= ~outline->held;
    return outline;
}

// The base with more commands loaded.
static const Image *extend(ImageReader *reader, const Image *base, P4Commands commands) {
    Image *image = NEW(reader->arena, Image);
    *image = (Image){base->outline, base, commands, .blank = base->blank,
                     .loaded = p4_switch_copy(reader->arena, base->loaded)};
    EACH (port, base->ports)
        PUSH(reader->arena, &image->ports, *port);
    EACH (command, commands)
        EACH (key, command->keys)
            if (port_in(key->value) >= 0)
                ints_add(reader->arena, &image->ports, port_in(key->value));
    return p4_switch_load(image->loaded, &commands, reader->lab->diagnostics) ? image : NULL;
}

static const Image *extend_by_lines(ImageReader *reader, const Image *base, const Source *file,
                                    P4Span lines) {
    P4Commands commands = {0};
    bool is_read = p4_read_command_lines(reader->arena, base->outline->program, file, lines,
                                         &commands, reader->lab->diagnostics);
    return is_read ? extend(reader, base, commands) : NULL;
}

static const Image *read_common(ImageReader *reader, const Family *family, Side side) {
    const SwitchUnderTest *input = family->first;
    Image *bare = NEW(reader->arena, Image);
    bare->outline = read_outline(reader, input, side);
    if (!bare->outline)
        return NULL;
    bare->blank = bare->loaded =
        p4_switch_create(reader->arena, bare->outline->program, reader->lab->diagnostics);
    if (!bare->blank)
        return NULL;
    if (side == BUNDLE)
        return extend_by_lines(reader, bare, input->commands, (P4Span){0, family->shared_bytes});
    const Image *common = extend(reader, bare, *input->entries);
    if (common)
        goals_add(reader->arena, &reader->lab->goals, input->original, common->loaded);
    return common;
}

// Returns the image with that key, or NULL if the caller must add it.
static const Image *known_image(ImageReader *reader, Family *family, const void *key, size_t size) {
    int next = (int)family->images.count;
    int index = map_intern(reader->scratch, &family->image_index, key, size, next);
    return index < next ? family->images.at[index] : NULL;
}

static const Image *bundle_image(ImageReader *reader, Family *family, const Source *file) {
    P4Span own = {family->shared_bytes, file->length};
    const Image *image = known_image(reader, family, file->text + own.start, own.end - own.start);
    if (!image && (image = extend_by_lines(reader, family->common, file, own)))
        PUSH(reader->scratch, &family->images, image);
    return image;
}

static const Image *reference_image(ImageReader *reader, Family *family,
                                    const P4Commands *forwarding) {
    // Switches that one selector names share their commands' texts.
    const char **texts = NEW_ARRAY(reader->scratch, const char *, forwarding->count + 1);
    for (size_t i = 0; i < forwarding->count; i++)
        texts[i] = forwarding->at[i].text;
    const Image *image = known_image(reader, family, texts, forwarding->count * sizeof *texts);
    if (image || !(image = extend(reader, family->common, *forwarding)))
        return image;
    PUSH(reader->scratch, &family->images, image);
    if (!reader->lab->network->has_lab_routes)
        goals_add_entries(reader->arena, &reader->lab->goals, image->outline->program, forwarding);
    reader->lab->result.has_forwarding |= forwarding->count > 0;
    return image;
}

static const Image *find_image(ImageReader *reader, const SwitchUnderTest *input, Side side) {
    Family *family = family_of(reader, input, side);
    if (!family->common && !(family->common = read_common(reader, family, side)))
        return NULL;
    return side == BUNDLE ? bundle_image(reader, family, input->commands)
                          : reference_image(reader, family, input->forwarding);
}

ImagePair *images_read(Arena *scratch, Lab *lab) {
    ImageReader reader = {lab, lab->arena, .scratch = scratch};
    const SwitchUnderTest *switches = lab->network->switches;
    size_t count = lab->network->topology->nodes.count;
    for (size_t node = 0; node < count; node++) {
        if (!switches[node].original)
            continue;
        Family *family = family_of(&reader, &switches[node], BUNDLE);
        family->shared_bytes =
            shared_length(family->first->commands, switches[node].commands, family->shared_bytes);
    }
    lab->empty_segments = lab->all_segments;
    ImagePair *images = NEW_ARRAY(scratch, ImagePair, count);
    for (size_t node = 0; node < count; node++)
        for (Side side = REFERENCE; switches[node].original && side < SIDES; side++)
            if (!(images[node][side] = find_image(&reader, &switches[node], side)))
                return NULL;
    return images;
}
