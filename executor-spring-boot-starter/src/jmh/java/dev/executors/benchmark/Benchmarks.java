package dev.executors.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.runner.RunnerException;

/** Runs sections of the benchmark, prints their tables and saves them with the charts. */
public final class Benchmarks {
    private Benchmarks() {}

    /** The arguments are a folder for the results, {@code quick} or {@code full}, and sections or {@code all}. */
    public static void main(String[] args) throws RunnerException, IOException {
        Path folder = Files.createDirectories(Path.of(args[0]));
        if (!List.of("quick", "full").contains(args[1])) {
            throw new IllegalArgumentException("benchmark.mode " + args[1] + " is unknown. Use quick or full.");
        }
        List<Section> sections = args[2].equals("all")
                ? List.of(Section.values())
                : Arrays.stream(args[2].split(",", -1)).map(Benchmarks::section).toList();
        Harness harness = new Harness(args[1].equals("quick"));
        System.out.printf(
                "Mode %s, Java %s, %d cores. Every figure is a cost: lower is better. A shape such as 4/8/1000 is"
                        + " producers/workers/tasks in a batch.%n%n",
                args[1], Runtime.version(), Runtime.getRuntime().availableProcessors());
        for (Section section : sections) {
            System.out.printf(
                    "Measuring %s (%d of %d)...%n%n", name(section), sections.indexOf(section) + 1, sections.size());
            Table table = section.measure(harness);
            System.out.println(table.markdown());
            Files.writeString(folder.resolve(name(section) + ".md"), table.markdown());
            if (section.isBursts()) {
                Files.writeString(folder.resolve(name(section) + ".svg"), Chart.svg(table));
            }
        }
    }

    private static Section section(String name) {
        return Arrays.stream(Section.values())
                .filter(section -> name(section).equalsIgnoreCase(name.strip()))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("benchmark.sections " + name
                        + " is unknown. Use all, or some of "
                        + Arrays.stream(Section.values()).map(Benchmarks::name).toList() + "."));
    }

    private static String name(Section section) {
        return section.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
