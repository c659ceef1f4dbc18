/* lanewise run: one shader, or any number of scripts. */
#include "cli/commands/commands.h"
#include "cli/execute/executor.h"

#include <errno.h>
#include <fts.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Where this thread's text goes. While scripts run side by side, each gathers its own. */
static thread_local FILE *results, *notes;

static void print_message(void *user, const lw_message *message)
{
    (void)user;
    cli_message_print(message, message->kind == LW_MESSAGE_PRINT ? results : notes);
}

static cli_status run_loaded(cli_executor *executor, cli_job *job, const cli_args *args, cli_pool *pool)
{
    CLI_TRY(cli_job_start(executor, job, pool));
    cli_status status = cli_job_step(executor, job, true);
    if (executor->report.out_of_bounds && !executor->report.findings)
        fprintf(notes, "lanewise: %s: some accesses were out of bounds; 'lanewise check' shows where\n",
                job->path);
    CLI_TRY(status);
    if (cli_arg(args, "time"))
        fprintf(notes, "%s: compiled in %.1f ms, ran in %.3f ms on %s (%s)\n", job->path,
                executor->compile_seconds * 1e3, executor->dispatch_seconds * 1e3, executor->info.name,
                executor->info.driver);
    CLI_TRY(cli_job_download(executor, job));
    CLI_TRY(cli_job_write_outputs(job, args, results));
    if (executor->report.findings)
        return CLI_FAIL(CLI_FAILED, "%s: %u finding%s", job->path, executor->report.findings,
                        executor->report.findings == 1 ? "" : "s");
    return CLI_OK;
}

static cli_status run_job(cli_executor *executor, const cli_args *args, const char *path)
{
    cli_pool pool = {0};
    cli_job job;
    cli_status status = cli_job_load(&pool, executor->session->context, args, path, &job);
    if (status == CLI_OK)
        status = cli_job_check_outputs(&job, args);
    if (status == CLI_OK)
        status = run_loaded(executor, &job, args, &pool);
    cli_pool_free(&pool);
    return status;
}

typedef struct script {
    const char *path;
    bool done;
    cli_status status;
    char *results, *notes; /* gathered, and not yet shown */
} script;

typedef struct batch {
    const cli_args *args;
    const cli_session *session;
    CLI_LIST(script) scripts;
    pthread_mutex_t lock;
    uint32_t started, shown;
} batch;

static void run_script(cli_executor *executor, const cli_args *args, script *self)
{
    static const char *const verdicts[] = {"pass", "FAIL", "FAIL", "unsupported"};
    self->status = run_job(executor, args, self->path);
    fprintf(results, "%s %s\n", verdicts[self->status], self->path);
    for (const char *line = cli_message(); self->status != CLI_OK && *line;) {
        int length = (int)strcspn(line, "\n");
        fprintf(results, "  %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
    fflush(results);
}

/* Shows what is finished, in order, and hands out the next script. */
static script *exchange(batch *self, script *finished)
{
    pthread_mutex_lock(&self->lock);
    if (finished)
        finished->done = true;
    for (; self->shown < self->started && self->scripts.items[self->shown].done; self->shown++) {
        script *next = &self->scripts.items[self->shown];
        fputs(next->notes ? next->notes : "", stderr);
        fputs(next->results ? next->results : "", self->session->settings.results);
        fflush(self->session->settings.results);
        free(next->notes);
        free(next->results);
    }
    bool more = self->started < self->scripts.count && !cli_interrupted();
    script *next = more ? &self->scripts.items[self->started++] : nullptr;
    pthread_mutex_unlock(&self->lock);
    return next;
}

static void *work(void *user)
{
    batch *self = user;
    cli_pool pool = {0};
    cli_executor *executor = cli_native_open(&pool, self->session);
    for (script *next = nullptr; (next = exchange(self, next));) {
        size_t sizes[2];
        FILE *own_results = open_memstream(&next->results, &sizes[0]),
             *own_notes = open_memstream(&next->notes, &sizes[1]);
        results = cli_or_exit(own_results);
        notes = cli_or_exit(own_notes);
        run_script(executor, self->args, next);
        fclose(own_results);
        fclose(own_notes);
    }
    cli_pool_free(&pool);
    return nullptr;
}

/* Most of a script's time goes to compiling, which one thread does. */
static void run_side_by_side(batch *self)
{
    uint32_t wanted = lw_context_describe(self->session->context)->threads, count = 0;
    pthread_t *threads = CLI_NEW(self->args->pool, pthread_t, wanted);
    while (count + 1 < wanted && count + 1 < self->scripts.count &&
           pthread_create(&threads[count], nullptr, work, self) == 0)
        count++;
    work(self);
    while (count)
        pthread_join(threads[--count], nullptr);
}

static bool is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static bool names_scripts(const char *path)
{
    return cli_is_script(path) || is_folder(path);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static cli_status add_folder(batch *self, const char *path)
{
    cli_pool *pool = self->args->pool;
    uint32_t before = self->scripts.count;
    FTS *walk = cli_or_exit(fts_open((char *[]){(char *)path, nullptr}, FTS_LOGICAL | FTS_NOCHDIR, by_name));
    cli_status status = CLI_OK;
    for (const FTSENT *entry; status == CLI_OK && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            status = CLI_REFUSE("%s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F && cli_is_script(entry->fts_name) && *entry->fts_name != '.')
            CLI_APPEND(pool, self->scripts)->path = cli_format(pool, "%s", entry->fts_path);
    }
    fts_close(walk);
    return status || self->scripts.count > before ? status : CLI_REFUSE("%s holds no .amber scripts", path);
}

static cli_status find_scripts(batch *self)
{
    const char *const *operands = self->args->operands.items;
    if (!names_scripts(operands[0]))
        return CLI_REFUSE("unexpected '%s' after the shader %s; flags begin with --, and take one value each",
                          operands[1], operands[0]);
    CLI_EACH (path, self->args->operands) {
        if (is_folder(*path))
            CLI_TRY(add_folder(self, *path));
        else if (cli_is_script(*path))
            CLI_APPEND(self->args->pool, self->scripts)->path = *path;
        else
            return CLI_REFUSE("%s: give one shader, or any number of .amber scripts and folders", *path);
    }
    if (self->scripts.count > 1 && cli_arg(self->args, "save"))
        return CLI_REFUSE("--save takes one script, not %u", self->scripts.count);
    return CLI_OK;
}

static cli_status summarize(const batch *self)
{
    uint32_t counts[CLI_UNSUPPORTED + 1] = {0};
    for (uint32_t i = 0; i < self->started; i++)
        counts[self->scripts.items[i].status]++;
    fprintf(self->session->settings.results, "%u passed, %u failed, %u unsupported\n", counts[CLI_OK],
            counts[CLI_FAILED] + counts[CLI_BAD_INPUT], counts[CLI_UNSUPPORTED]);
    if (counts[CLI_OK] == self->scripts.count)
        return CLI_OK;
    return CLI_REPORTED(counts[CLI_FAILED] ? CLI_FAILED : CLI_BAD_INPUT);
}

cli_status cli_run_operands(const cli_args *args, const cli_settings *given)
{
    cli_settings settings = *given;
    results = settings.results;
    notes = stderr;
    if (!settings.context.on_message)
        settings.context.on_message = print_message;
    const char *device = cli_arg(args, "device") ? cli_arg(args, "device") : CLI_OWN_DEVICE;
    cli_session *session = CLI_NEW(args->pool, cli_session, 1);
    cli_executor *executor;
    CLI_TRY(cli_session_open(args->pool, &settings, session));
    CLI_TRY(cli_executor_open(args->pool, session, device, &executor));

    const char *first = args->operands.items[0];
    if (args->operands.count == 1 && !names_scripts(first))
        return run_job(executor, args, first);

    batch all = {.args = args, .session = session, .lock = PTHREAD_MUTEX_INITIALIZER};
    CLI_TRY(find_scripts(&all));
    bool alone =
        given->context.on_message || given->dispatch.report || given->kernel.trace || cli_arg(args, "time");
    if (all.scripts.count > 1 && !alone && strcmp(device, CLI_OWN_DEVICE) == 0)
        run_side_by_side(&all);
    while (all.started < all.scripts.count && !cli_interrupted())
        run_script(executor, args, &all.scripts.items[all.started++]);
    return summarize(&all);
}

static cli_status run(const cli_args *args)
{
    cli_settings settings;
    CLI_TRY(cli_settings_read(args, &settings));
    return cli_run_operands(args, &settings);
}

static const cli_flag run_flags[] = {
    {"device", "DEVICE", "run on a Vulkan device: its index, part of its name, or its driver's .json"},
    {"time", nullptr, "say how long compiling and running took"},
    {0},
};

const cli_command cli_run_command = {
    .name = "run",
    .summary = "Run a shader, or AmberScript jobs",
    .operands = "SHADER | JOB.amber... FOLDER...",
    .details = "SHADER is SPIR-V, SPIR-V assembly, GLSL or HLSL. B is a binding: N, SET.N or its name.",
    .example = "lanewise run saxpy.comp --groups 4 --push 1000,2.5 --buffer x=x.npy --buffer y=f32x1000 "
               "--save y=y.npy",
    .flags = {cli_shader_flags, cli_input_flags, cli_output_flags, run_flags, cli_engine_flags},
    .min_operands = 1,
    .max_operands = UINT32_MAX,
    .run = run,
};
