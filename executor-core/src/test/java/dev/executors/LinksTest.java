package dev.executors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks each link within the repository's pages, and each mention of a page in its code. */
class LinksTest {
    private static final Path ROOT = Path.of("..");

    @Test
    void eachLinkOfAPageLeadsToAFileAndAHeading() {
        assertThat(Stream.concat(files(".", 1), files("docs", 1)).filter(LinksTest::isPage))
                .isNotEmpty()
                .allSatisfy(page -> assertThat(matches(prose(page), "]\\((?!https?:)([^)]+)\\)"))
                        .as("broken links in %s", page)
                        .filteredOn(link -> !exists(page, link))
                        .isEmpty());
    }

    @Test
    void eachPageThatCodeOrAnAlertNamesExists() {
        Stream<Path> code = Stream.of("executor-core/src", "executor-spring-boot-starter/src", "sample-app/monitoring")
                .flatMap(folder -> files(folder, Integer.MAX_VALUE))
                .filter(file -> file.toString().matches(".*\\.(java|yml|js|html)"));

        assertThat(code.flatMap(file -> matches(read(file), "\\b(docs/\\w+\\.md(?:#[\\w-]+)?)").stream()))
                .isNotEmpty()
                .filteredOn(link -> !exists(ROOT.resolve("README.md"), link))
                .isEmpty();
    }

    @Test
    void theReadmeLeadsToEveryPage() {
        assertThat(read(ROOT.resolve("README.md")))
                .contains(files("docs", 1)
                        .map(page -> "(docs/" + page.getFileName())
                        .toList());
    }

    private static boolean exists(Path from, String link) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? from : from.resolveSibling(parts[0]);
        return Files.exists(target) && (parts.length == 1 || anchors(target).contains(parts[1]));
    }

    /** As GitHub makes them from the headings. */
    private static List<String> anchors(Path page) {
        return matches(prose(page), "(?m)^#+ (.*)").stream()
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static boolean isPage(Path file) {
        return file.toString().endsWith(".md");
    }

    private static String prose(Path page) {
        return read(page).replaceAll("(?s)```.*?```", "");
    }

    private static List<String> matches(String text, String regex) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static Stream<Path> files(String folder, int depth) {
        try (Stream<Path> paths = Files.walk(ROOT.resolve(folder), depth)) {
            return paths.filter(Files::isRegularFile).toList().stream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
