package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.boot.RefusedSettingsException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlatJsonTest {
    /** Takes JSON that is written with single quotes. */
    private static List<String> read(String json) {
        List<String> fields = new ArrayList<>();
        FlatJson.read(json.replace('\'', '"'), (key, value) -> fields.add(key + "=" + value));
        return fields;
    }

    @Test
    void everyFieldComesAsItWasWritten() {
        assertThat(read("\uFEFF {\r\n\t'a' : 1.000, 'a':-2e3,'b': null, 'c': true, '': '', 'd': '}, é'\n}\n"))
                .containsExactly("a=1.000", "a=-2e3", "b=null", "c=true", "=", "d=}, é");
        assertThat(read("{ }")).isEmpty();
    }

    @Test
    void escapesAreResolvedOnce() {
        assertThat(read("{'\\u0061': '\\'\\\\n\\/\\\\/\\n\\t$1\\ud83d\\ude00'}"))
                .containsExactly("a=\"\\n/\\/\n\t$1\ud83d\ude00");
    }

    @Test
    void theLongestValueNeedsNoDeepStack() {
        assertThat(read("{'a': '" + "x\\n".repeat(21_000) + "'}")).containsExactly("a=" + "x\n".repeat(21_000));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "[]",
                "{",
                "{,}",
                "{'a'}",
                "{'a': }",
                "{'a': 1",
                "{'a': 1,}",
                "{'a': 1 'b': 2}",
                "{'a': 01}",
                "{'a': 1,000}",
                "{'a': 30s}",
                "{'a': True}",
                "{'a': [1]}",
                "{'a': {}}",
                "{a: 1}",
                "{'a': '\\x'}",
                "{'a': '\n'}",
                "{'a': '\uFFFD'}",
                "{}{}"
            })
    void anythingElseIsRefused(String json) {
        assertThatThrownBy(() -> read(json))
                .isInstanceOf(RefusedSettingsException.class)
                .hasMessageContaining("is not a flat JSON object");
    }
}
