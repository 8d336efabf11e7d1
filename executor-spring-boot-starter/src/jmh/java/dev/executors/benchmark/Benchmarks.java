package dev.executors.benchmark;

import dev.executors.benchmark.ServiceBenchmark.Column;
import dev.executors.benchmark.ServiceBenchmark.Shape;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;

/** Runs sections of the benchmark, and prints and saves their tables. */
public final class Benchmarks {
    private static final Duration SHORT_SPELL = Duration.ofMillis(250);
    private static final Duration LONG_SPELL = Duration.ofSeconds(10);

    private Benchmarks() {}

    /** The arguments are a folder for the results, sections or {@code all}, the rounds, and a service's shape. */
    public static void main(String[] args) throws Exception {
        Path folder = Files.createDirectories(Path.of(args[0]));
        Map<String, Callable<String>> sections = sections(Integer.parseInt(args[2]), shape(args[3]));
        List<String> chosen = args[1].equals("all")
                ? List.copyOf(sections.keySet())
                : Arrays.stream(args[1].split(",", -1)).map(String::strip).toList();
        if (!sections.keySet().containsAll(chosen)) {
            throw new IllegalArgumentException(
                    "benchmark.sections " + args[1] + " is unknown. Use all, or some of " + sections.keySet() + ".");
        }
        System.out.printf(
                "Java %s, %d cores.%n%n",
                Runtime.version(), Runtime.getRuntime().availableProcessors());
        for (String name : chosen) {
            System.out.printf("Measuring %s (%d of %d)...%n%n", name, chosen.indexOf(name) + 1, chosen.size());
            String table = sections.get(name).call();
            System.out.println(table);
            Files.writeString(folder.resolve(name + ".md"), table);
        }
    }

    private static Map<String, Callable<String>> sections(int rounds, Shape shape) {
        Map<String, Callable<String>> sections = new LinkedHashMap<>();
        sections.put("service", () -> service(shape, false, SHORT_SPELL, 3 * rounds, rounds));
        sections.put("long-spells", () -> service(shape, false, LONG_SPELL, 1, 0));
        sections.put("context", () -> service(shape, true, SHORT_SPELL, 3 * rounds, rounds));
        sections.put("crowded", () -> crowded(6 * rounds));
        sections.put("fair", () -> FairBenchmark.markdown(3 * rounds));
        Harness harness = new Harness(rounds);
        for (Section section : Section.values()) {
            sections.put(name(section), () -> section.measure(harness).markdown());
        }
        return sections;
    }

    private static String service(Shape shape, boolean withContext, Duration spell, int spells, int pacedRounds)
            throws Exception {
        try (ServiceBenchmark benchmark = new ServiceBenchmark(shape, Way.onThisJdk(), withContext)) {
            benchmark.warmUp();
            List<Column> columns = new ArrayList<>(List.of(benchmark.spells(spell, spells)));
            if (pacedRounds > 0) {
                columns.addAll(benchmark.paced(pacedRounds));
            }
            return "### %d workers, batches of %d%s: our speed-up (and our ns a task)%n%n%s"
                    .formatted(
                            shape.workers(),
                            shape.tasks(),
                            withContext ? ", with context" : "",
                            benchmark.markdown(columns));
        }
    }

    private static String crowded(int rounds) throws Exception {
        try (CrowdedBenchmark benchmark = new CrowdedBenchmark()) {
            return "### Crowded cores: how much better we are (and our figure)%n%n%s"
                    .formatted(benchmark.markdown(rounds));
        }
    }

    private static Shape shape(String text) {
        if (!text.matches("[1-9]\\d{0,5}(/[1-9]\\d{0,5}){2}")) {
            throw new IllegalArgumentException("benchmark.shape " + text
                    + " is not workers/tasks in a batch/pause in milliseconds. Write it like 6/700/40.");
        }
        int[] parts =
                Arrays.stream(text.split("/", -1)).mapToInt(Integer::parseInt).toArray();
        return new Shape(parts[0], parts[1], parts[2]);
    }

    static String name(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
