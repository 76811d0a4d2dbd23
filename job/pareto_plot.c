// The frontier as an SVG picture, with resources across and hops up.
#include <math.h>

#include "job/pareto.h"

enum { WIDTH = 640, HEIGHT = 400, LEFT = 70, RIGHT = 610, TOP = 24, BOTTOM = 340, MOST_TICKS = 6 };

typedef struct {
    double least, step;
    int step_count;
    double from, to; // in the picture
} Axis;

// Ticks fall on 1, 2 or 5 times a power of ten.
static Axis axis_for(double least, double most, double from, double to) {
    double rough = (most > least ? most - least : 1) / MOST_TICKS;
    double power = pow(10, floor(log10(rough)));
    double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
    double first = floor(least / step) * step;
    return (Axis){first, step, (int)MAX(ceil((most - first) / step), 1), from, to};
}

static double place(Axis axis, double value) {
    return axis.from + (axis.to - axis.from) * (value - axis.least) / (axis.step * axis.step_count);
}

static void draw_grid(Text *svg, Axis across, Axis up) {
    for (int tick = 0; tick <= across.step_count; tick++) {
        double value = across.least + tick * across.step, x = place(across, value);
        text_printf(svg,
                    "<path d='M%.1f %dV%d' stroke='#ddd'/><text x='%.1f' y='%d'>%.10g</text>\n", x,
                    TOP, BOTTOM, x, BOTTOM + 20, value);
    }
    for (int tick = 0; tick <= up.step_count; tick++) {
        double value = up.least + tick * up.step, y = place(up, value);
        text_printf(svg,
                    "<path d='M%d %.1fH%d' stroke='#ddd'/>"
                    "<text x='%d' y='%.1f' text-anchor='end'>%.10g</text>\n",
                    LEFT, y, RIGHT, LEFT - 8, y + 4, value);
    }
    text_printf(svg, "<text x='%d' y='%d'>resource units</text>\n", (LEFT + RIGHT) / 2,
                HEIGHT - 14);
    text_printf(svg, "<text transform='translate(18 %d) rotate(-90)'>mean hops</text>\n",
                (TOP + BOTTOM) / 2);
}

// Steps rather than slopes, since no plan lies between two points.
static void draw_plans(Text *svg, const Frontier *frontier, Axis across, Axis up) {
    text_append(svg, "<path fill='none' stroke='#2563c9' d='");
    EACH (plan, frontier->plans)
        text_printf(svg, plan == frontier->plans.at ? "M%.1f %.1f" : "H%.1fV%.1f",
                    place(across, (*plan)->resource_units), place(up, (*plan)->mean_hops));
    text_append(svg, "'/>\n");
    EACH (plan, frontier->plans)
        text_printf(svg,
                    "<circle cx='%.1f' cy='%.1f' r='4' fill='#2563c9'>"
                    "<title>%.10g units, %.4g hops</title></circle>\n",
                    place(across, (*plan)->resource_units), place(up, (*plan)->mean_hops),
                    (*plan)->resource_units, (*plan)->mean_hops);
}

Text pareto_to_svg(Arena *arena, const Frontier *frontier) {
    const Plan *smallest = frontier->plans.at[0], *quickest = LAST(frontier->plans);
    Axis across = axis_for(smallest->resource_units, quickest->resource_units, LEFT, RIGHT);
    Axis up = axis_for(quickest->mean_hops, smallest->mean_hops, BOTTOM, TOP);
    Text svg = {.arena = arena};
    text_printf(&svg,
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                "font-family='sans-serif' font-size='13' text-anchor='middle'>\n"
                "<title>Resource units against mean hops</title>\n"
                "<rect width='100%%' height='100%%' fill='white'/>\n",
                WIDTH, HEIGHT);
    draw_grid(&svg, across, up);
    draw_plans(&svg, frontier, across, up);
    text_append(&svg, "</svg>\n");
    return svg;
}
