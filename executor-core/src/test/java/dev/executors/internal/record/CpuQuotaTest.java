package dev.executors.internal.record;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CpuQuotaTest {
    private static final double PROCESSORS = Runtime.getRuntime().availableProcessors();

    @TempDir
    Path root;

    @Test
    void withoutControlGroupsItIsTheProcessors() {
        assertThat(cores()).isEqualTo(PROCESSORS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "/a/group/of/the/host", "/../outside"})
    void readsTheQuotaOfAVersion2Container(String group) throws IOException {
        write("proc/self/cgroup", "0::" + group);
        write("sys/fs/cgroup/cpu.max", "50000 100000");

        assertThat(cores()).isEqualTo(0.5);
    }

    @Test
    void theSmallestQuotaAboveTheGroupCounts() throws IOException {
        write("proc/self/cgroup", "0::/pods/shop/app");
        write("sys/fs/cgroup/pods/shop/app/cpu.max", "75000 100000");
        write("sys/fs/cgroup/pods/shop/cpu.max", "25000 100000");
        write("sys/fs/cgroup/pods/cpu.max", "max 100000");
        write("sys/fs/cgroup/pods/other/cpu.max", "1000 100000");

        assertThat(cores()).isEqualTo(0.25);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "cpu,cpuacct", "cpu,cpuacct/docker/abc"})
    void readsTheQuotaOfVersion1(String directory) throws IOException {
        write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/");
        write("sys/fs/cgroup/" + directory + "/cpu.cfs_period_us", "100000");
        write("sys/fs/cgroup/" + directory + "/cpu.cfs_quota_us", "30000");
        assertThat(cores()).isEqualTo(0.3);

        write("sys/fs/cgroup/" + directory + "/cpu.cfs_quota_us", "-1");
        assertThat(cores()).isEqualTo(PROCESSORS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"max 100000", "900000000 1000", "", "0 100000", "50000 0", "50000", "half a core"})
    void noQuotaALargerOneOrNonsenseLeavesTheProcessors(String content) throws IOException {
        write("proc/self/cgroup", "nonsense\n0::/");
        write("sys/fs/cgroup/cpu.max", content);

        assertThat(cores()).isEqualTo(PROCESSORS);
    }

    @Test
    void aResizedContainerIsNoticedAfterTenSeconds() throws IOException {
        write("proc/self/cgroup", "0::/");
        write("sys/fs/cgroup/cpu.max", "50000 100000");
        CpuQuota quota = new CpuQuota(root, 0);

        write("sys/fs/cgroup/cpu.max", "75000 100000");

        assertThat(quota.cores(SECONDS.toNanos(9))).isEqualTo(0.5);
        assertThat(quota.cores(SECONDS.toNanos(10))).isEqualTo(0.75);
    }

    private double cores() {
        return new CpuQuota(root, 0).cores(0);
    }

    private void write(String file, String content) throws IOException {
        Path path = root.resolve(file);
        Files.createDirectories(path.getParent());
        Files.writeString(path, content + "\n");
    }
}
