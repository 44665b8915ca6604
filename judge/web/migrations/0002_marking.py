import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("web", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("assignment", models.TextField(unique=True)),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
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
        migrations.AddConstraint(
            model_name="marking",
            constraint=models.UniqueConstraint(fields=("account", "assignment"), name="one_marking"),
        ),
        migrations.AddConstraint(
            model_name="linecomment",
            constraint=models.UniqueConstraint(fields=("marking", "version", "line"), name="one_comment_on_a_line"),
        ),
        migrations.AddConstraint(
            model_name="secondlook",
            constraint=models.UniqueConstraint(
                condition=models.Q(("answered", None)), fields=("account", "assignment"), name="one_open_request"
            ),
        ),
    ]
