package dev.executors.benchmark;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.util.ListStatistics;

/** One section's figures, as Markdown. */
final class Table {
    private static final List<Peer> BARE_BOUNDED = List.of(Peer.JDK_LINKED, Peer.JDK_ARRAY, Peer.JBOSS, Peer.JETTY);
    private static final List<String> BARE_JDK = List.of("JDK_LINKED", "JDK_ARRAY", "JDK_SCHEDULED");

    /** The iterations of one case, from all of its JVMs. */
    private static final class Figure {
        private final ListStatistics iterations = new ListStatistics();

        double mean() {
            return iterations.getMean();
        }

        /** Half of the mean's 95% confidence interval. */
        double error() {
            return iterations.getMeanErrorAt(0.95);
        }

        @Override
        public String toString() {
            return String.format(Locale.ROOT, mean() < 10 ? "%.1f ±%.1f" : "%,.0f ±%,.0f", mean(), error());
        }
    }

    private final Section section;
    private final Map<String, Map<String, Figure>> rows = new LinkedHashMap<>();

    Table(Section section) {
        this.section = section;
    }

    private static String label(String column) {
        return column.toLowerCase(Locale.ROOT)
                .replace('_', ' ')
                .replace("jdk", "JDK")
                .replace("jboss", "JBoss")
                .replace("jetty", "Jetty")
                .replace("fork join", "ForkJoin");
    }

    void add(String row, String column, Result<?> result, int tasks) {
        Figure figure =
                rows.computeIfAbsent(row, name -> new LinkedHashMap<>()).computeIfAbsent(column, name -> new Figure());
        // Each iteration is listed with a count of 1.
        result.getStatistics().getRawData().forEachRemaining(each -> figure.iterations.addValue(each.getKey() / tasks));
    }

    /** Takes the fastest of the peers in each row, which is harder to beat than any one of them. */
    private double geometricMeanOfBest(List<Peer> peers) {
        return Math.exp(rows.values().stream()
                .mapToDouble(row -> peers.stream()
                        .mapToDouble(peer -> row.get(peer.name()).mean())
                        .min()
                        .orElseThrow())
                .map(Math::log)
                .average()
                .orElseThrow());
    }

    String markdown() {
        List<String> columns = rows.values().stream()
                .flatMap(row -> row.keySet().stream())
                .distinct()
                .toList();
        StringBuilder text = new StringBuilder("### " + section.title + "\n\n");
        List<String> heads = new ArrayList<>(columns.stream().map(Table::label).toList());
        boolean compared = !section.isBursts() && columns.contains(Peer.OURS.name());
        if (compared) {
            List<String> jdk = BARE_JDK.stream().filter(columns::contains).toList();
            heads.add("ours / " + (jdk.size() == 1 ? label(jdk.get(0)) : "better bare JDK"));
        }
        text.append(line("", heads.stream()));
        text.append(line("---", heads.stream().map(head -> "---:")));
        rows.forEach((name, row) -> {
            Stream<String> cells = columns.stream().map(column -> Objects.toString(row.get(column), ""));
            text.append(line(name, compared ? Stream.concat(cells, Stream.of(againstJdk(row))) : cells));
        });
        if (section.isBursts()) {
            text.append(String.format(
                    Locale.ROOT,
                    "%nGeometric mean: %.1f times as fast as the fastest bare bounded peer of each row.%n",
                    geometricMeanOfBest(BARE_BOUNDED) / geometricMeanOfBest(List.of(Peer.OURS))));
        }
        return text.toString();
    }

    /** Our cost over that of the JDK's better pool, in bold if it is higher by more than the two errors. */
    private static String againstJdk(Map<String, Figure> row) {
        Figure ours = row.get(Peer.OURS.name());
        return BARE_JDK.stream()
                .map(row::get)
                .filter(Objects::nonNull)
                .min(Comparator.comparingDouble(Figure::mean))
                .map(jdk -> String.format(
                        Locale.ROOT,
                        ours.mean() - ours.error() > jdk.mean() + jdk.error() ? "**%.2f**" : "%.2f",
                        ours.mean() / jdk.mean()))
                .orElse("");
    }

    static String line(String first, Stream<String> cells) {
        return Stream.concat(Stream.of(first), cells).collect(Collectors.joining(" | ", "| ", " |\n"));
    }
}
