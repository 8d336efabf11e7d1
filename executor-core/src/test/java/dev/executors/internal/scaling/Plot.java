package dev.executors.internal.scaling;

import dev.executors.internal.scaling.Simulator.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;

/** Draws threads and waiting over time, for three of the reference loads, as SVG. */
final class Plot {
    private static final int WIDTH = 250;
    private static final int HEIGHT = 150;
    private static final int LEFT = 80;
    private static final int GAP = 50;
    private static final List<String> NAMES = List.of("the JDK's rule", "best fixed size", "adaptive");
    private static final List<String> COLOURS = List.of("#d55e00", "#8a8a8a", "#0072b2");

    private final StringBuilder svg = new StringBuilder();

    private Plot() {}

    static String draw(long seed) {
        Plot plot = new Plot();
        plot.add(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 950 460' font-family='sans-serif' font-size='12'>");
        plot.add("<rect width='950' height='460' fill='white'/>");
        for (int i = 0; i < NAMES.size(); i++) {
            int x = LEFT + (NAMES.size() - 1 - i) * 140;
            plot.add(
                    "<path d='M%d 16h22' stroke='%s' stroke-width='3'/><text x='%d' y='20'>%s</text>",
                    x, COLOURS.get(i), x + 28, NAMES.get(i));
        }
        plot.add("<text transform='translate(18 135) rotate(-90)' text-anchor='middle'>threads</text>");
        plot.add(
                "<text transform='translate(18 330) rotate(-90)' text-anchor='middle'>oldest wait (target dashed)</text>");
        List<Scenario> scenarios = Scenario.reference();
        plot.column(0, scenarios.get(1), seed, 110, 200, List.of(0, 30, 60, 90, 120), false);
        plot.column(1, scenarios.get(2), seed, 0, 3600, List.of(0, 20, 40, 60, 80), false);
        plot.column(2, scenarios.get(4), seed, 0, 120, List.of(1, 10, 100, 1000), true);
        plot.add("</svg>");
        return plot.svg.toString();
    }

    private void column(
            int column, Scenario scenario, long seed, int from, int to, List<Integer> marks, boolean logarithmic) {
        int left = LEFT + column * (WIDTH + GAP);
        List<Run> runs = List.of(
                scenario.run(Rule.JDK, seed), new Hindsight(scenario, seed).run(), scenario.run(Rule.ADAPTIVE, seed));
        add("<text x='%d' y='48' font-weight='bold'>%s</text>", left, scenario.name());
        double top = marks.get(marks.size() - 1);
        DoubleUnaryOperator threads =
                count -> 60 + HEIGHT * (1 - (logarithmic ? Math.log(count) / Math.log(top) : count / top));
        DoubleUnaryOperator wait = seconds -> 250 + HEIGHT * (1 - Math.log10(Math.max(0.01, seconds) / 0.01) / 4);
        marks.forEach(mark -> gridLine(left, threads.applyAsDouble(mark), mark.toString(), false));
        List.of(0.01, 0.1, 1.0, 10.0, 100.0)
                .forEach(mark -> gridLine(
                        left,
                        wait.applyAsDouble(mark),
                        Formats.time(mark),
                        mark == scenario.goal().targetWait()));
        for (int third = 0; third <= 3; third++) {
            add(
                    "<text x='%d' y='420' text-anchor='middle'>%d</text>",
                    left + third * WIDTH / 3, from + third * (to - from) / 3);
        }
        add("<text x='%d' y='442' text-anchor='middle'>seconds</text>", left + WIDTH / 2);
        for (int i = 0; i < runs.size(); i++) {
            List<Run.Tick> ticks = runs.get(i).ticks().stream()
                    .filter(tick -> tick.time() > from && tick.time() <= to)
                    .toList();
            line(left, ticks, Run.Tick::threads, threads, COLOURS.get(i));
            line(left, ticks, tick -> tick.sample().state().oldestWait(), wait, COLOURS.get(i));
        }
    }

    private void gridLine(int left, double y, String label, boolean dashed) {
        add(
                "<path d='M%d %.1fh%d' %s/>",
                left, y, WIDTH, dashed ? "stroke='black' stroke-dasharray='4'" : "stroke='#e4e4e4'");
        add("<text x='%d' y='%.1f' text-anchor='end' font-size='11'>%s</text>", left - 4, y + 4, label);
    }

    /** Each point is the highest value in its two pixels, so that no peak is lost. */
    private void line(
            int left, List<Run.Tick> ticks, ToDoubleFunction<Run.Tick> value, DoubleUnaryOperator y, String colour) {
        List<String> points = new ArrayList<>();
        for (int x = 0; x < WIDTH; x += 2) {
            double highest = ticks.subList(x * ticks.size() / WIDTH, (x + 2) * ticks.size() / WIDTH).stream()
                    .mapToDouble(value)
                    .max()
                    .orElseThrow();
            points.add((left + x) + "," + Math.round(y.applyAsDouble(highest)));
        }
        add("<polyline fill='none' stroke='%s' stroke-width='1.6' points='%s'/>", colour, String.join(" ", points));
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
