from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("catalogue", "0002_harmony"),)

    operations = (migrations.AddField("harmony", "compared", models.BooleanField(default=False)),)
