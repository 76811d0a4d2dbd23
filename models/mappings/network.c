// Binary neural networks. A neuron XNORs its inputs with its weights and counts the ones: with n
// inputs and m matches, its sum is 2m - n + bias.
#include "models/mappings/mappings.h"

enum {
    MAX_INPUT_BITS = 4096,    // so that sums fit 16 bits
    MAX_WORDS = 16384,        // neurons times words of input, in all layers
    MOST_CARRIED_BITS = 1024, // a layer that is counting more than this stays on one switch
    HIDDEN_WORD_BITS = 8,
    SUM_BITS = 16,
};

typedef VEC(Variable) Words;

typedef struct {
    Pipeline *p;
    size_t number;
    const Layer *layer;
    Words inputs;
    int word_bits;
    Words matches; // by neuron, then by word of input
    Sums sums;
} LayerMapper;

// In hardware, values that meet in arithmetic have one width, so words are as wide as sums.
static int word_bits(const Pipeline *p, const Words *inputs) {
    return MAX(container_bits(inputs->at, inputs->count),
               p->target->is_hardware ? SUM_BITS : HIDDEN_WORD_BITS);
}

// A hidden layer hands on its sums' sign bits, which are the opposite of its outputs. Bits above
// the input are 0, and get a weight that never matches.
static Wide weight_word(const LayerMapper *m, const char *weights, int bits) {
    Wide word = ~(Wide)0;
    for (int i = 0; i < bits; i++)
        word = word << 1 | ((weights[i] == '1') == (m->number == 0));
    return word;
}

static void add_weights(LayerMapper *m) {
    Pipeline *p = m->p;
    pipeline_step(p);
    for (size_t i = 0; i < m->layer->count; i++) {
        const Neuron *neuron = &m->layer->at[i];
        Table *table = pipeline_table(p, NAME(p, "layer_%zu_neuron_%zu", m->number, i));
        Action *action = table_action(p, table, "xnor");
        VEC(Wide) values = {0};
        action_set(p, action, m->sums.variables.at[i]);
        PUSH(p->arena, &values, (Wide)neuron->bias - strlen(neuron->weights));
        const char *weights = neuron->weights;
        EACH (input, m->inputs) {
            const char *name = NAME(p, "meta.matches_%zu_%zu", m->number, m->matches.count);
            PUSH(p->arena, &m->matches, pipeline_variable(p, m->word_bits, name));
            PUSH(p->arena, &action->body,
                 NAME(p, "%s = ~((bit<%d>) %s ^ %s);", name, m->word_bits, input->name,
                      action_parameter(p, action, m->word_bits)));
            PUSH(p->arena, &values, weight_word(m, weights, input->bits));
            weights += input->bits;
        }
        table_add(p, table, action, NULL, values.at);
    }
}

// Adds each field of `span` bits to its neighbour.
static void add_neighbours(const LayerMapper *m, int span) {
    Pipeline *p = m->p;
    uint32_t mask = (uint32_t)(low_ones(m->word_bits) / (low_ones(span) + 2));
    if (m->matches.count * m->word_bits <= MOST_CARRIED_BITS)
        pipeline_reserve(p, 3);
    pipeline_stage(p);
    EACH (word, m->matches)
        pipeline_line(p, "%s = %s >> %d;",
                      pipeline_variable(p, word->bits, NAME(p, "%s_high", word->name)).name,
                      word->name, span);
    pipeline_stage(p);
    EACH (word, m->matches)
        pipeline_line(p, "%1$s = %1$s & 0x%2$x; %1$s_high = %1$s_high & 0x%2$x;", word->name, mask);
    pipeline_stage(p);
    EACH (word, m->matches)
        pipeline_line(p, "%1$s = %1$s + %1$s_high;", word->name);
}

static void add_counts(const LayerMapper *m) {
    Pipeline *p = m->p;
    if (m->matches.count * m->word_bits <= MOST_CARRIED_BITS)
        pipeline_reserve(p, 2 + batch_stages(m->inputs.count));
    pipeline_stage(p);
    EACH (word, m->matches)
        pipeline_line(p, "%1$s = %1$s << 1;", word->name);
    pipeline_stage(p);
    Batch batch = batch_start(p, &m->sums);
    for (size_t i = 0; i < m->matches.count; i++)
        pipeline_line(p, "%s (bit<%d>) %s;", batch_term(&batch, i / m->inputs.count),
                      m->sums.variables.at[0].bits, m->matches.at[i].name);
    batch_finish(&batch);
}

// A table packs the sums' signs into a word, since one operation takes only two sources.
static void add_sign_table(Pipeline *p, Variable word, const Variable *sums, size_t count) {
    Table *table = pipeline_table(p, word.name + strlen("meta."));
    action_set(p, table_action(p, table, "set"), word);
    for (size_t i = 0; i < count; i++)
        PUSH(p->arena, &table->keys, sums[i]);
    table->is_ternary = true;
    table->bound = (size_t)low_ones((int)count);
    Wide sign = (Wide)1 << (sums->bits - 1);
    for (Wide signs = 1; signs <= table->bound; signs++) {
        Match keys[HIDDEN_WORD_BITS];
        for (size_t i = 0; i < count; i++)
            keys[i] = (Match){signs >> (count - 1 - i) & 1 ? sign : 0, sign};
        table_add(p, table, table->actions.at[0], keys, &signs);
    }
}

static Words gather_signs(const LayerMapper *m) {
    Pipeline *p = m->p;
    Words words = {0};
    pipeline_step(p);
    for (size_t first = 0; first < m->layer->count; first += HIDDEN_WORD_BITS) {
        size_t bits = MIN(m->layer->count - first, HIDDEN_WORD_BITS);
        const char *name = NAME(p, "meta.signs_%zu_%zu", m->number, words.count);
        add_sign_table(p, pipeline_variable(p, word_bits(p, &(Words){0}), name),
                       &m->sums.variables.at[first], bits);
        PUSH(p->arena, &words, (Variable){name, (int)bits});
    }
    return words;
}

static bool check_inputs(const LayerMapper *m, size_t words) {
    size_t bits = 0, weights = strlen(m->layer->at[0].weights);
    EACH (input, m->inputs)
        bits += (size_t)input->bits;
    if (bits != weights)
        return PIPELINE_FAIL(m->p, "the first layer has %zu inputs, but the features have %zu bits",
                             weights, bits);
    return (bits <= MAX_INPUT_BITS && words <= MAX_WORDS) ||
           PIPELINE_FAIL(
               m->p,
               "layer %zu is too large: it may have %d inputs, and neurons times words of "
               "input may be %d in all layers together",
               m->number, MAX_INPUT_BITS, MAX_WORDS);
}

bool map_network(Pipeline *p, Sums *sums) {
    Words inputs = {p->features, p->model->feature_count, 0};
    Strings copies = widen_features(p, word_bits(p, &inputs));
    if (copies.count) {
        pipeline_step(p);
        *pipeline_current_stage(p) = copies;
    }
    for (size_t number = 0, words = 0; number < p->model->layers.count; number++) {
        LayerMapper m = {p, number, &p->model->layers.at[number], inputs,
                         .word_bits = word_bits(p, &inputs)};
        if (!check_inputs(&m, words += inputs.count * m.layer->count))
            return false;
        *sums = m.sums = sums_create(p, NAME(p, "neuron_%zu", number), m.layer->count,
                                     p->target->is_hardware ? m.word_bits : SUM_BITS);
        add_weights(&m);
        for (int span = 1; span < m.word_bits; span *= 2)
            add_neighbours(&m, span);
        add_counts(&m);
        if (number + 1 < p->model->layers.count)
            inputs = gather_signs(&m);
    }
    return true;
}
