package dev.executors.sample;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import tools.jackson.databind.JsonNode;

/** Overloads the idle shop's pool, resizes it, reads the meters and stops. */
final class MainJob {

    private MainJob() {}

    static void runOn(SampleProcess sample) throws IOException, InterruptedException {
        JsonNode before = sample.get("/orders");
        int otherTasks = sample.stats("orders").get("completedTaskCount").asInt()
                - before.get("accepted").asInt();
        JsonNode burst = sample.post("/orders?count=200");
        int accepted = before.get("accepted").asInt() + burst.get("accepted").asInt();
        int rejected = before.get("rejected").asInt() + burst.get("rejected").asInt();
        assertThat(burst.get("rejected").asInt()).isPositive();
        assertThat(sample.stats("orders").get("queueSize").asInt()).isPositive();

        JsonNode resized = sample.change("orders", "{\"coreSize\": 128, \"maxSize\": 128}");
        assertThat(resized.at("/stats/queueSize").asInt())
                .as("the backlog, in the answer to the resize")
                .isZero();

        await().atMost(30, SECONDS)
                .until(() -> sample.scrape("executor_pool_completed_tasks", "orders") == otherTasks + accepted);
        assertThat(sample.scrape("executor_pool_max_threads", "orders")).isEqualTo(128);
        assertThat(sample.scrape("executor_pool_largest_threads", "orders")).isBetween(5.0, 128.0);

        sample.change("orders", "{\"coreSize\": 20, \"maxSize\": 20}");
        assertThat(sample.post("/orders?count=100").get("accepted").asInt()).isEqualTo(100);
        int all = accepted + 100;
        assertThat(sample.terminate())
                .contains("Waiting up to 20s for pool 'orders'")
                .contains("Orders at closing: " + new Ledger.Totals(all, rejected, all, all));
    }
}
