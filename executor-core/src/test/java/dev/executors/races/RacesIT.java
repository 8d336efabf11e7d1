package dev.executors.races;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.executors.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.openjdk.jcstress.Main;
import org.openjdk.jcstress.infra.runners.TestList;

/** Runs the races of this package under jcstress, which leaves its report in {@code target/jcstress}. */
class RacesIT {
    /** Samples start threads, so few are made at a time; pinning actors to cores would pin those threads too. */
    private static final String ALWAYS = "-v -c 2 -af NONE -sc false -f 1 -strideSize 16 -strideCount 1 -pth false";

    private static final String QUICK = "-iters 1 -time 400 -fsm 1 -jvmArgs -XX:TieredStopAtLevel=1";
    private static final String LONG = "-iters 5 -time 1000 -fsm 1";

    /** The log would slow every sample that rejects or drops a task. */
    private static final String NO_LOG = "-jvmArgsPrepend -Djava.util.logging.config.file=none";

    @Test
    void noRaceHasAForbiddenOutcome() throws Exception {
        assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "jcstress needs a core for each of two actors");
        boolean thorough = Boolean.getBoolean("races.long");
        String only = System.getProperty("races.only", "Races");
        String[] arguments = String.join(" ", ALWAYS, thorough ? LONG : QUICK, NO_LOG, "-t", only)
                .split(" ");

        String report = new ChildJvm("-XX:TieredStopAtLevel=1")
                .in(Files.createDirectories(Path.of("target", "jcstress")))
                .within(Duration.ofMinutes(thorough ? 120 : 15))
                .run(Main.class, arguments);

        String results = report.substring(Math.max(0, report.lastIndexOf("RUN RESULTS")));
        // jcstress also succeeds when it has found nothing to run.
        assertThat(TestList.tests())
                .filteredOn(race -> race.contains(only))
                .isNotEmpty()
                .allSatisfy(race -> assertThat(results).contains("[OK] " + race));
    }
}
