package example;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.springframework.batch.core.JobParameters;
import org.springframework.batch.core.Step;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.launch.JobLauncher;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.item.Chunk;
import org.springframework.batch.item.ItemProcessor;
import org.springframework.batch.item.ItemReader;
import org.springframework.batch.item.ItemWriter;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.transaction.PlatformTransactionManager;

/** The step as Spring Batch 5 builds it, and a job that the tests launch. */
class BatchRecipe {
    static final int VERSION = 5;

    interface Items extends ItemReader<Integer>, ItemProcessor<Integer, Integer>, ItemWriter<Integer> {
        void written(List<? extends Integer> items);

        @Override
        default void write(Chunk<? extends Integer> chunk) {
            written(chunk.getItems());
        }
    }

    /** Runs the job on the calling thread. It gives the status, and what the step failed with. */
    interface Launcher extends Callable<String> {}

    // The page shows from here
    @Bean
    Step importStep(
            JobRepository repository, PlatformTransactionManager transactions, Items items, AsyncTaskExecutor imports) {
        return new StepBuilder("import", repository)
                .<Integer, Integer>chunk(10, transactions)
                .reader(items)
                .processor(items)
                .writer(items)
                .taskExecutor(imports)
                .build();
    }
    // to here.

    @Bean
    Launcher launcher(JobRepository repository, JobLauncher jobLauncher, Step importStep) {
        return () -> {
            var job = new JobBuilder(UUID.randomUUID().toString(), repository)
                    .start(importStep)
                    .build();
            var execution = jobLauncher.run(job, new JobParameters());
            return execution.getStatus() + " " + execution.getExitStatus().getExitDescription();
        };
    }
}
