import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Account",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("key", models.TextField()),
                ("folded_key", models.TextField(unique=True)),
                ("name", models.TextField(default="")),
                ("email", models.TextField(db_index=True, default="")),
                ("aliases", models.JSONField(default=list)),
                (
                    "role",
                    models.SmallIntegerField(choices=[(1, "Student"), (2, "Assistant"), (3, "Teacher")], default=1),
                ),
                ("is_active", models.BooleanField(default=True)),
                ("from_roster", models.BooleanField(default=False)),
                ("identity", models.TextField(null=True, unique=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("problem", models.TextField()),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("graded", "Graded"),
                            ("staff", "Staff"),
                            ("trial", "Trial"),
                            ("own input", "Own Input"),
                        ]
                    ),
                ),
                ("received", models.DateTimeField()),
                ("request_key", models.TextField(unique=True)),
                ("verdict", models.TextField(default="")),
                ("score", models.FloatField(null=True)),
                ("max_score", models.FloatField()),
                ("suite", models.TextField(default="")),
                (
                    "account",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="web.account"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("assignment", models.TextField(unique=True)),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "attempt",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to="web.attempt"
                    ),
                ),
                ("verdict", models.TextField()),
                ("score", models.FloatField(null=True)),
                ("max_score", models.FloatField()),
                ("suite", models.TextField()),
                ("packed", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "attempt",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to="web.attempt"
                    ),
                ),
                ("packed", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "attempt",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to="web.attempt"
                    ),
                ),
                ("packed_files", models.BinaryField()),
                ("own_input", models.BinaryField(default=b"")),
            ],
        ),
        migrations.CreateModel(
            name="Credential",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.TextField(choices=[("link", "Link"), ("token", "Token")])),
                ("digest", models.TextField(unique=True)),
                ("label", models.TextField(default="")),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("account", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.account")),
            ],
        ),
        migrations.CreateModel(
            name="Extension",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("assignment", models.TextField()),
                ("until", models.DateTimeField()),
                ("reason", models.TextField()),
                ("account", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.account")),
            ],
        ),
        migrations.CreateModel(
            name="ExtraAttempts",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("problem", models.TextField()),
                ("count", models.IntegerField()),
                ("reason", models.TextField()),
                ("account", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.account")),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.TextField(choices=[("judge", "Judge"), ("search", "Search"), ("regrade", "Regrade")])),
                ("failures", models.IntegerField(default=0)),
                (
                    "attempt",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to="web.attempt"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LogEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                ("assignment", models.TextField(default="")),
                ("change", models.TextField()),
                ("reason", models.TextField(default="")),
                (
                    "account",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="web.account"
                    ),
                ),
                (
                    "actor",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="web.account"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Marking",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("assignment", models.TextField(db_index=True)),
                ("attempts", models.JSONField(null=True)),
                ("points", models.JSONField(default=dict)),
                ("remark", models.TextField(default="")),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "account",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="web.account"),
                ),
                (
                    "marker",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="web.account"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LineComment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("problem", models.TextField()),
                ("file", models.TextField()),
                ("version", models.TextField()),
                ("line", models.IntegerField()),
                ("quote", models.TextField()),
                ("text", models.TextField()),
                (
                    "attempt",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="web.attempt"),
                ),
                (
                    "marking",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to="web.marking"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ScoreOverride",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("problem", models.TextField()),
                ("score", models.FloatField(null=True)),
                ("add", models.FloatField(null=True)),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                ("reason", models.TextField()),
                ("account", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.account")),
            ],
        ),
        migrations.CreateModel(
            name="SecondLook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("assignment", models.TextField()),
                ("question", models.TextField()),
                ("asked", models.DateTimeField(default=django.utils.timezone.now)),
                ("answer", models.TextField(default="")),
                ("answered", models.DateTimeField(null=True)),
                ("account", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.account")),
            ],
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "marker",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="web.account",
                    ),
                ),
                ("assignment", models.TextField()),
                ("time", models.DateTimeField()),
                (
                    "account",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="web.account"),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                fields=["kind", "account", "problem", "score", "verdict", "max_score", "received"],
                name="web_attempt_kind_ad2cb9_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["account", "problem", "id"], name="web_attempt_account_fbf4fb_idx"),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["verdict", "problem"], name="web_attempt_verdict_9505c3_idx"),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["kind", "problem", "suite"], name="web_attempt_kind_30a441_idx"),
        ),
        migrations.AddConstraint(
            model_name="extension",
            constraint=models.UniqueConstraint(fields=("account", "assignment"), name="one_extension"),
        ),
        migrations.AddConstraint(
            model_name="extraattempts",
            constraint=models.UniqueConstraint(fields=("account", "problem"), name="one_grant_of_attempts"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(fields=("attempt", "kind"), name="one_job_of_a_kind"),
        ),
        migrations.AddConstraint(
            model_name="marking",
            constraint=models.UniqueConstraint(fields=("account", "assignment"), name="one_marking"),
        ),
        migrations.AddConstraint(
            model_name="linecomment",
            constraint=models.UniqueConstraint(fields=("marking", "version", "line"), name="one_comment_on_a_line"),
        ),
        migrations.AddConstraint(
            model_name="scoreoverride",
            constraint=models.UniqueConstraint(fields=("account", "problem"), name="one_override"),
        ),
        migrations.AddConstraint(
            model_name="secondlook",
            constraint=models.UniqueConstraint(
                condition=models.Q(("answered", None)), fields=("account", "assignment"), name="one_open_request"
            ),
        ),
    ]
