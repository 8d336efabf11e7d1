package dev.executors.sample;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** A page of the manual, for tests that run its examples. */
record Page(String text) {

    static Page at(String path) throws IOException {
        return new Page(Files.readString(Path.of("..", path)));
    }

    String block(String language, String containing) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(text)
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains(containing))
                .findFirst()
                .orElseThrow();
    }
}
