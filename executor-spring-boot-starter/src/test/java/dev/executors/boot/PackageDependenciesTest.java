package dev.executors.boot;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Dependencies between the starter's packages point one way. The JDK's {@code jdeps} finds them. */
class PackageDependenciesTest {
    private static final Pattern EDGE =
            Pattern.compile("dev\\.executors\\.(boot\\S*)\\s+->\\s+dev\\.executors\\.(boot\\S*)");

    /** The packages that each package uses. */
    private static final Map<String, Set<String>> USES = new TreeMap<>();

    @BeforeAll
    static void analyse() throws URISyntaxException {
        Path classes = Path.of(PoolRegistry.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        StringWriter report = new StringWriter();
        PrintWriter out = new PrintWriter(report, true);
        int status =
                ToolProvider.findFirst("jdeps").orElseThrow().run(out, out, "-verbose:package", classes.toString());
        assertThat(status).as(report.toString()).isZero();
        EDGE.matcher(report.toString())
                .results()
                .forEach(edge -> USES.computeIfAbsent(edge.group(1), from -> new TreeSet<>())
                        .add(edge.group(2)));
    }

    @Test
    void theApiUsesNoOtherPackage() {
        assertThat(USES).isNotEmpty().doesNotContainKey("boot");
    }

    @Test
    void theRegistryKnowsNothingOfItsUsers() {
        assertThat(USES.get("boot.internal.registry")).containsOnly("boot", "boot.internal");
    }

    @Test
    void nothingDependsOnTheOptionalParts() {
        assertThat(USES)
                .allSatisfy((from, used) ->
                        assertThat(used).as(from).doesNotContain("boot.actuate", "boot.metrics", "boot.adapters"));
    }

    @Test
    void thereIsNoCycle() {
        Map<String, Set<String>> left = new TreeMap<>(USES);
        boolean removedAny = true;
        while (removedAny) {
            removedAny = left.values().removeIf(used -> used.stream().noneMatch(left::containsKey));
        }
        assertThat(left).isEmpty();
    }
}
