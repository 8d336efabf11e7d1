package example;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PageTest {
    private static final Pattern FENCED = Pattern.compile("```\\w*\n(.*?)\n```", Pattern.DOTALL);
    private static final Pattern MARKED =
            Pattern.compile("// The page shows from here\n(.*?)\n *// to here\\.", Pattern.DOTALL);

    @Test
    void thePageShowsWhatTheTestsRunAndNothingElse() throws IOException {
        List<String> tested = new ArrayList<>();
        try (var files = Files.walk(Path.of("src"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (file.toString().endsWith(".yml")) {
                    tested.add(Files.readString(file).strip());
                } else {
                    tested.addAll(blocks(MARKED, file));
                }
            }
        }
        assertThat(blocks(FENCED, Path.of(System.getProperty("page"))))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(tested);
    }

    private static List<String> blocks(Pattern pattern, Path file) throws IOException {
        return pattern.matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1).stripIndent())
                .toList();
    }
}
