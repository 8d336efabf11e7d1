package dev.executors.boot;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A page of the manual, for tests that run its examples. */
public record DocPage(String text) {

    public static DocPage named(String file) {
        try {
            return new DocPage(Files.readString(Path.of("../docs", file)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<String> blocks(String language) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(text)
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    public String block(String language, String containing) {
        return blocks(language).stream()
                .filter(block -> block.contains(containing))
                .findFirst()
                .orElseThrow();
    }

    /** Checks that an example in Java is code of the given test. */
    public void assertShows(String containing, Class<?> test) {
        assertThat(Path.of("src/test/java", test.getName().replace('.', '/') + ".java"))
                .content()
                .containsIgnoringWhitespaces(block("java", containing));
    }
}
